package io.github.rpcresources.batching;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCalls;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams that end badly end as they do on stock. */
class BatchingEndingsTest {
    @RegisterExtension
    final Loopback rpc = new Loopback();

    @Test
    void anUploadThatTheServerFailsAfterItsHalfCloseDoesNotHoldUpShutdown() throws InterruptedException {
        CompletableFuture<ServerCall<byte[], byte[]>> served = new CompletableFuture<>();
        rpc.settings.batching(batching -> batching.enabled(true).readAheadBytes(0));
        rpc.serverSetup = server -> ((NettyServerBuilder) server).flowControlWindow(64 * 1024);
        rpc.serve(Rpc.UPLOAD, (call, headers) -> {
                    served.complete(call);
                    return new ServerCall.Listener<byte[]>() {};
                })
                .start();
        Exchange call = rpc.open(Rpc.UPLOAD).reading();
        eventually(call.call::isReady);
        Rpc.upTo(150).forEach(i -> call.send(Rpc.numbered(i, 1000)));
        call.halfClose();

        served.join().close(Status.INVALID_ARGUMENT, new Metadata());

        assertThat(call.code()).isEqualTo(Status.Code.INVALID_ARGUMENT);
        assertThat(rpc.server.shutdown().awaitTermination(20, TimeUnit.SECONDS)).isTrue();
        assertThat(rpc.channel.shutdown().awaitTermination(20, TimeUnit.SECONDS))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 256 * 1024})
    void echoesArriveBeforeAnOversizedRequestFailsTheCall(int readAheadBytes) {
        rpc.settings.batching(batching -> batching.enabled(true).readAheadBytes(readAheadBytes));
        rpc.serverSetup = server -> server.maxInboundMessageSize(100);
        rpc.serve(Rpc.CHAT, ServerCalls.asyncBidiStreamingCall(responses -> responses))
                .start();

        for (int i = 0; i < 50; i++) {
            Exchange call = rpc.open(Rpc.CHAT)
                    .reading()
                    .send(Rpc.numbered(0))
                    .send(Rpc.numbered(1))
                    .send(new byte[101]);

            assertThat(call.code()).isIn(Status.Code.RESOURCE_EXHAUSTED, Status.Code.CANCELLED);
            assertThat(call.numbers()).containsExactly(0, 1);
        }
    }
}
