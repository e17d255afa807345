package io.github.rpcresources.stacks.setups;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.stacks.Boot4App;
import io.grpc.BindableService;
import io.grpc.Channel;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;

class AppNameTest {
    static class NeverAnswers {
        @Bean
        BindableService service() {
            return () -> Apps.service(text -> new CompletableFuture<>());
        }
    }

    @Test
    void callersThatAreNotTrustedAreNotToldTheAppsName() {
        try (var app = Apps.start(
                NeverAnswers.class,
                "--spring.application.name=stock",
                "--rpc-resources.slots.limit=1",
                "--rpc-resources.slots.queue-capacity=0",
                "--rpc-resources.methods.list.match=test.Setup/List",
                "--rpc-resources.methods.list.max-cpu=1ms")) {
            Channel channel = Boot4App.channelTo(app);
            assertThatThrownBy(() -> Apps.list(channel, 1_000_000))
                    .hasMessageContaining("The call ")
                    .hasMessageEndingWith("(test.Setup/List)");
            await().until(() -> Apps.pool(app).inUse() == 0);

            var holder = Apps.ask(channel, "");
            await().until(() -> Apps.pool(app).inUse() == 1);
            assertThatThrownBy(Apps.ask(channel, "")::get).hasMessageEndingWith("queue-full (test.Setup/Ask)");
            holder.cancel(true);
        }
    }
}
