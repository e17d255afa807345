package io.github.rpcresources.stacks.operator;

import static io.github.rpcresources.stacks.browser.Browser.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Why a task group is held back, and why a stream is not batched. */
class PageReasonsTest extends BrowserTest {
    private static final String GROUP = "executor.groups.reindex.";

    private static void awaitHeldBy(String words) {
        until(() -> assertThat(browser.cell("groups", "reindex", "Held back now by"))
                .isEqualTo(words));
    }

    @Test
    void aGroupShowsWhatHoldsItNowAndAllThatDidInTheLastMinute() throws Exception {
        start(
                "rpc-resources." + GROUP + "max-concurrency=1",
                "rpc-resources." + GROUP + "task-memory=8MB",
                "rpc-resources." + GROUP + "memory-limit=64MB",
                "rpc-resources.executor.threads=4");
        var group = app.resources.executor().group("reindex");
        var done = new CountDownLatch(1);
        Future<?> first = group.submit(() -> {
            done.await();
            return null;
        });
        Future<?> second = group.submit(() -> {});
        browser.open(app.page());
        awaitHeldBy("Its max-concurrency");

        override(GROUP + "memory-limit", "8MB");
        override(GROUP + "max-concurrency", "2");
        awaitHeldBy("Its memory-limit");

        done.countDown();
        first.get();
        second.get();
        awaitHeldBy("Nothing");
        until(() -> assertThat(browser.cell("groups", "reindex", "In the last minute by"))
                .contains("Its max-concurrency: ", "Its memory-limit: "));
        browser.assertNoBrokenFigureOrError();
    }

    @Test
    void aClientStreamSaysWhyItsFirstRequestWentAlone() throws IOException {
        start("rpc-resources.batching.enabled=true");
        var served = WatchedApp.method("test.Wide/Upload");
        var upload = served.toBuilder().setType(MethodType.CLIENT_STREAMING).build();
        Server server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(ServerServiceDefinition.builder("test.Wide")
                        .addMethod(served, ServerCalls.asyncUnaryCall((request, response) -> {
                            response.onNext(HealthCheckResponse.getDefaultInstance());
                            response.onCompleted();
                        }))
                        .build())
                .build()
                .start();
        var builder =
                NettyChannelBuilder.forAddress(server.getListenSockets().get(0)).usePlaintext();
        app.context.getBean(GrpcResources.class).install(builder);
        ManagedChannel channel = builder.build();
        try {
            ClientCalls.blockingUnaryCall(
                    channel, upload, CallOptions.DEFAULT, HealthCheckRequest.getDefaultInstance());

            browser.open(app.page());

            assertThat(browser.cell("streams", "test.Wide/Upload", "Total unbatched"))
                    .isEqualTo("1");
            assertThat(browser.cell("streams", "test.Wide/Upload", "Unbatched because"))
                    .contains("first request");
        } finally {
            channel.shutdownNow();
            server.shutdownNow();
        }
    }
}
