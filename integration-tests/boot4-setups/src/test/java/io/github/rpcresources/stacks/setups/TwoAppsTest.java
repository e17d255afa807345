package io.github.rpcresources.stacks.setups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.grpc.PriorityResolver;
import io.github.rpcresources.policy.Priority;
import io.grpc.BindableService;
import io.grpc.Channel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.grpc.client.GrpcChannelFactory;
import org.springframework.grpc.server.lifecycle.GrpcServerLifecycle;

/** One Boot app calls another, which has one slot and no queue, on named channels. */
class TwoAppsTest {
    private ConfigurableApplicationContext back;
    private ConfigurableApplicationContext front;

    static class Back {
        final List<Priority> priorities = new CopyOnWriteArrayList<>();
        final CompletableFuture<String> release = new CompletableFuture<>();

        @Bean
        BindableService service() {
            return () -> Apps.service(text -> text.equals("hold") ? release : CompletableFuture.completedFuture(text));
        }

        @Bean
        PriorityResolver witness() {
            return (call, headers, configured) -> {
                priorities.add(configured);
                return configured;
            };
        }
    }

    static class Front {}

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        back = Apps.start(
                Back.class,
                "--spring.application.name=stock",
                "--rpc-resources.slots.limit=1",
                "--rpc-resources.slots.queue-capacity=0",
                "--rpc-resources.slots.priority-header=x-priority");
        String target =
                "static://127.0.0.1:" + back.getBean(GrpcServerLifecycle.class).getPort();
        front = Apps.start(
                Front.class,
                "--spring.config.import="
                        + Files.writeString(folder.resolve("retry.yml"), retrySettingsOfTheManual())
                                .toUri(),
                "--spring.grpc.client.channel.stock.target=" + target,
                "--spring.grpc.client.channel.partner.target=" + target,
                "--rpc-resources.slots.propagate-priority=x-priority",
                "--rpc-resources.slots.propagate-except=partner",
                "--rpc-resources.executor.groups.jobs.priority=high");
    }

    @AfterEach
    void stop() {
        back.getBean(Back.class).release.complete("");
        if (front != null) {
            front.close();
        }
        back.close();
    }

    private static String retrySettingsOfTheManual() throws IOException {
        Matcher block = Pattern.compile("```yaml\n(spring\\.grpc\\.client.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("../../docs/chains.md")));
        assertThat(block.find()).isTrue();
        return block.group(1).replace("shop.v1.Stock", "test.Setup");
    }

    private Channel channel(String name) {
        return front.getBean(GrpcChannelFactory.class).createChannel(name);
    }

    @Test
    void priorityIsSentOnEveryChannelButTheExceptedOne() throws Exception {
        for (String name : List.of("stock", "partner")) {
            Channel channel = channel(name);
            front.getBean(RpcResources.class)
                    .executor()
                    .group("jobs")
                    .submit(() -> Apps.ask(channel, name).get())
                    .get();
            await().until(() -> Apps.pool(back).inUse() == 0);
        }

        assertThat(back.getBean(Back.class).priorities).containsExactly(Priority.HIGH, Priority.NORMAL);
        assertThat(Apps.figures(front).advice().toString()).doesNotContain("propagate");
    }

    @Test
    void manualsClientThrottlesItsRetriesAndHearsWhichAppRefused() {
        Channel stock = channel("stock");
        var unused = Apps.ask(stock, "hold");
        await().until(() -> Apps.pool(back).inUse() == 1);

        List<Long> attempts = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            long before = Apps.pool(back).rejected();
            assertThatThrownBy(Apps.ask(stock, "")::get).hasMessageEndingWith("queue-full (test.Setup/Ask on stock)");
            attempts.add(Apps.pool(back).rejected() - before);
        }

        assertThat(attempts).containsExactly(3L, 2L, 1L, 1L);
    }
}
