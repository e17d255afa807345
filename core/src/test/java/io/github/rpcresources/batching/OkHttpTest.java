package io.github.rpcresources.batching;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Export;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.grpc.InsecureServerCredentials;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.okhttp.OkHttpChannelBuilder;
import io.grpc.okhttp.OkHttpServerBuilder;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** OkHttp's builders have methods that name classes which most apps lack. */
class OkHttpTest {
    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final CompletableFuture<ServerCall<byte[], byte[]>> holder = new CompletableFuture<>();
    private final CompletableFuture<String> chatThread = new CompletableFuture<>();

    private final Export export = Export.ofMegabytes(8);

    private void start() throws IOException {
        rpc.resources = RpcResources.builder()
                .batching(batching -> batching.enabled(true))
                .streams(streams -> streams.backpressure(true).memoryLimitBytes(4 << 20))
                .slots(slots -> slots.limit(1).maxWait(Duration.ofMinutes(1)))
                .build();
        GrpcResources grpc = GrpcResources.of(rpc.resources);
        OkHttpServerBuilder server = OkHttpServerBuilder.forPort(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), InsecureServerCredentials.create())
                .addService(grpc.instrument(ServerServiceDefinition.builder(Rpc.SERVICE)
                        .addMethod(Rpc.UNARY, Rpc.afterHalfClose(holder::complete))
                        .addMethod(Rpc.DOWNLOAD, export.handler())
                        .addMethod(Rpc.CHAT, ServerCalls.asyncBidiStreamingCall(this::echo))
                        .build()));
        grpc.install(server);
        rpc.server = server.build().start();
        OkHttpChannelBuilder channel = OkHttpChannelBuilder.forAddress(
                        InetAddress.getLoopbackAddress().getHostAddress(), rpc.server.getPort())
                .usePlaintext();
        grpc.install(channel);
        rpc.channel = channel.build();
    }

    private StreamObserver<byte[]> echo(StreamObserver<byte[]> responses) {
        chatThread.complete(Thread.currentThread().getName());
        return responses;
    }

    @Test
    void bothEndsTakeTheStockPathAndAWaiterResumesOnTheServersExecutor() throws IOException {
        start();
        rpc.call(Rpc.UNARY);
        eventually(holder::isDone);

        Exchange chat = rpc.open(Rpc.CHAT).reading();
        Rpc.upTo(100).forEach(number -> chat.send(Rpc.numbered(number)));
        chat.halfClose();
        eventually(() -> rpc.pool().waiting() == 1);
        Rpc.answer(holder.join());

        assertThat(chat.code()).isEqualTo(Status.Code.OK);
        assertThat(chat.numbers()).isEqualTo(Rpc.upTo(100));
        assertThat(chatThread.join()).startsWith("grpc-default-executor");
        assertThat(rpc.resources.snapshot().batching().methods())
                .hasSize(2)
                .allSatisfy(row -> assertThat(row.reason()).contains("Netty"));
    }

    @Test
    void aPlainLoopWaitsForItsReader() throws IOException {
        start();

        Exchange download = rpc.stall(Rpc.DOWNLOAD);

        eventually(() -> rpc.streams().held() == 1);
        export.assertAllArrives(download);
    }
}
