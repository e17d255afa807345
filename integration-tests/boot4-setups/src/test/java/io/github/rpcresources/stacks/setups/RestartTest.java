package io.github.rpcresources.stacks.setups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.stacks.Boot4App;
import io.grpc.BindableService;
import io.grpc.Channel;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;

class RestartTest {
    static class Service {
        @Bean
        BindableService echo() {
            return () -> Apps.service(CompletableFuture::completedFuture);
        }
    }

    private static WeakReference<Object> runAndClose(String... arguments) throws Exception {
        try (var app = Apps.start(Service.class, arguments)) {
            Channel channel = Boot4App.channelTo(app);
            assertThat(Apps.ask(channel, "hello").get().getValue()).isEqualTo("hello");
            assertThat(Apps.list(channel, 100)).hasSize(100);
            return new WeakReference<>(app);
        }
    }

    /** Stock keeps one context too, so the first and the last are not looked at. */
    @Test
    void closedContextsAreCollectedThoughGrpcsThreadsLiveOn() throws Exception {
        runAndClose();
        List<WeakReference<Object>> closed = List.of(
                runAndClose(),
                runAndClose(
                        "--rpc-resources.slots.limit=adaptive",
                        "--rpc-resources.batching.enabled=true",
                        "--rpc-resources.methods.ask.match=test.Setup/Ask",
                        "--rpc-resources.methods.ask.timeout=1h"));

        try (var running = Apps.start(Service.class)) {
            assertThat(Apps.list(Boot4App.channelTo(running), 1)).hasSize(1);
            // gRPC's idle threads end after a minute, and would take what they keep with them.
            await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
                System.gc();
                assertThat(closed).allMatch(context -> context.refersTo(null));
            });
        }
    }
}
