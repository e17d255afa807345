package io.github.rpcresources.autoconfigure.grpc;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.autoconfigure.Apps;
import io.github.rpcresources.autoconfigure.compat.BuilderExecutors;
import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.ManagedChannelBuilder;
import io.grpc.ServerBuilder;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** What no customizer's order can settle. It also covers {@link BuilderExecutors}. Nothing is built. */
class ExecutorHooksTest {
    private final BuilderExecutors executors = requireNonNull(BuilderExecutors.PROBE.found());
    private final ServerBuilder<?> server = ServerBuilder.forPort(0);
    private final ManagedChannelBuilder<?> channel = ManagedChannelBuilder.forAddress("127.0.0.1", 1);
    private final ApplicationContextRunner app =
            Apps.with(GrpcResourcesAutoConfiguration.class).withPropertyValues("rpc-resources.batching.calls=true");

    private void offer(ExecutorHooks hooks) {
        hooks.offerTo(server);
        hooks.offerTo(channel);
    }

    @Test
    void freshBuildersGetOursWhichIsNoBean() {
        app.run(context -> {
            offer(context.getBean(ExecutorHooks.class));

            assertThat(context.getBean(GrpcResources.class).batchingExecutor())
                    .isSameAs(executors.executorOf(server))
                    .isSameAs(executors.executorOf(channel));
            assertThat(context).doesNotHaveBean(Executor.class);
        });
    }

    @Test
    void anExecutorThatAFactorySetBeforeAnyCustomizerStays() {
        Executor own = Runnable::run;
        server.executor(own);
        channel.executor(own);

        app.run(context -> offer(context.getBean(ExecutorHooks.class)));

        assertThat(own).isSameAs(executors.executorOf(server)).isSameAs(executors.executorOf(channel));
    }
}
