package io.github.rpcresources.stacks.operator;

import static io.github.rpcresources.stacks.browser.Browser.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;

/** The figures that only a server on a real socket has. */
class PageTransportTest extends BrowserTest {
    private static final String EXPORT = "test.Wide/ExportStream";

    @Test
    void aReaderThatTakesNothingShowsAsUnsentBytesBesideTheCallsForEachWakeUp() throws IOException {
        start("rpc-resources.batching.calls=true");
        var text = ProtoUtils.marshaller(HealthCheckRequest.getDefaultInstance());
        var export = WatchedApp.method(EXPORT).toBuilder(text, text).build();
        var page =
                HealthCheckRequest.newBuilder().setService("x".repeat(100_000)).build();
        var service = ServerServiceDefinition.builder("test.Wide")
                .addMethod(export, ServerCalls.asyncServerStreamingCall((request, replies) -> {
                    for (int i = 0; i < 50; i++) {
                        replies.onNext(page);
                    }
                }))
                .build();
        GrpcResources grpc = app.context.getBean(GrpcResources.class);
        var builder = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .executor(grpc.batchingExecutor())
                .addService(grpc.instrument(service));
        grpc.install(builder);
        Server server = builder.build().start();
        ManagedChannel channel = NettyChannelBuilder.forAddress(
                        server.getListenSockets().get(0))
                .flowControlWindow(65_536)
                .usePlaintext()
                .build();
        try {
            var unread = ClientCalls.blockingServerStreamingCall(channel, export, CallOptions.DEFAULT, page);

            browser.open(app.page());

            until(() -> assertThat(browser.cell("unsent", EXPORT, "Unsent now")).matches("4\\.\\d+ MB"));
            until(() -> assertThat(browser.texts("#batching").get(0))
                    .containsPattern("Calls for each wake-up of a thread, last minute\\d"));
            assertThat(unread.next()).isEqualTo(page);
            browser.assertNoBrokenFigureOrError();
        } finally {
            channel.shutdownNow();
            server.shutdownNow();
        }
    }
}
