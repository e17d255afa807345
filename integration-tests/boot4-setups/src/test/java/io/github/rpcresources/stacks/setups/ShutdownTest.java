package io.github.rpcresources.stacks.setups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.StringValue;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.batching.WriteBatch;
import io.grpc.BindableService;
import io.grpc.CallOptions;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.grpc.server.lifecycle.GrpcServerLifecycle;

class ShutdownTest {
    private static final MethodDescriptor<StringValue, StringValue> ENDLESS =
            Apps.LIST.toBuilder().setFullMethodName("test.Shutdown/Endless").build();
    private static final MethodDescriptor<StringValue, StringValue> BATCH =
            Apps.LIST.toBuilder().setFullMethodName("test.Shutdown/Batch").build();

    static class Beans {
        final CompletableFuture<String> draining = new CompletableFuture<>();

        @Bean
        BindableService setup(RpcResources resources) {
            return () -> Apps.service(text -> draining.thenApplyAsync(
                    ignored -> text, resources.executor().group("chores")));
        }

        @Bean
        BindableService streams() {
            return () -> ServerServiceDefinition.builder("test.Shutdown")
                    .addMethod(
                            ENDLESS,
                            ServerCalls.asyncServerStreamingCall((request, replies) -> replies.onNext(request)))
                    .addMethod(
                            BATCH,
                            ServerCalls.asyncServerStreamingCall((request, replies) -> new Thread(() -> {
                                        try (WriteBatch batch = WriteBatch.open()) {
                                            Collections.nCopies(3, request).forEach(replies::onNext);
                                            draining.join();
                                            replies.onCompleted();
                                        }
                                    })
                                    .start()))
                    .build();
        }
    }

    @Test
    void runningAndQueuedCallsAndAPartFilledBatchAllFinishAndNoThreadIsLeft() throws Exception {
        var app = Apps.start(
                Beans.class,
                "--spring.grpc.server.shutdown.grace-period=5s",
                "--rpc-resources.slots.limit=1",
                "--rpc-resources.slots.max-wait=1m",
                "--rpc-resources.executor.groups.chores.priority=normal",
                "--rpc-resources.batching.enabled=true");
        Beans beans = app.getBean(Beans.class);
        ManagedChannel channel = ManagedChannelBuilder.forAddress(
                        "127.0.0.1", app.getBean(GrpcServerLifecycle.class).getPort())
                .usePlaintext()
                .build();
        Iterator<StringValue> endless =
                ClientCalls.blockingServerStreamingCall(channel, ENDLESS, CallOptions.DEFAULT, StringValue.of("tick"));
        assertThat(endless.next().getValue()).isEqualTo("tick");
        Iterator<StringValue> batch =
                ClientCalls.blockingServerStreamingCall(channel, BATCH, CallOptions.DEFAULT, StringValue.of("held"));
        await().atMost(Duration.ofMinutes(1))
                .until(() -> Apps.pool(app).arrivals() == 2 && Apps.pool(app).inUse() == 0);
        List<Future<StringValue>> calls =
                Stream.generate(() -> Apps.ask(channel, "last")).limit(4).toList();
        await().atMost(Duration.ofMinutes(1)).until(() -> Apps.pool(app).waiting() == 3);

        CompletableFuture<Void> closed = CompletableFuture.runAsync(app::close, task -> new Thread(task).start());
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(5))
                .until(() -> channel.getState(false) != ConnectivityState.READY);
        beans.draining.complete("");

        for (Future<StringValue> call : calls) {
            assertThat(call.get().getValue()).isEqualTo("last");
        }
        assertThat(batch).toIterable().hasSize(3);
        closed.join();
        assertThatThrownBy(endless::hasNext).isInstanceOf(StatusRuntimeException.class);
        await().atMost(Duration.ofMinutes(1))
                .until(() -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().startsWith("rpc-resources-")));
        channel.shutdownNow();
    }
}
