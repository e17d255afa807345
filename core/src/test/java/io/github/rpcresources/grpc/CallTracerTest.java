package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static io.github.rpcresources.testing.Rpc.UNARY;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.grpc.Metadata;
import io.grpc.ServerStreamTracer;
import io.grpc.Status;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What becomes of a call between its arrival and the {@link TrackingInterceptor}. */
class CallTracerTest {
    @RegisterExtension
    final Loopback rpc = new Loopback().serve(UNARY, Rpc.answering(() -> {}));

    @Test
    void aCallThatIsCancelledWhileItWaitsForAThreadCountsOnceAndTakesNoSlot() {
        Queue<Runnable> queued = new ConcurrentLinkedQueue<>();
        var closed = new CompletableFuture<Status>();
        rpc.serverSetup = server -> server.executor(queued::add);
        rpc.afterWiring = server -> server.addStreamTracerFactory(new ServerStreamTracer.Factory() {
            @Override
            public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
                return new ServerStreamTracer() {
                    @Override
                    public void streamClosed(Status status) {
                        closed.complete(status);
                    }
                };
            }
        });
        rpc.start();
        Exchange call = rpc.call(UNARY);
        eventually(() -> !queued.isEmpty());

        call.cancel();
        assertThat(closed.join().getCode()).isEqualTo(Status.Code.CANCELLED);
        eventually(() -> {
            for (Runnable task = queued.poll(); task != null; task = queued.poll()) {
                task.run();
            }
            return rpc.figures(UNARY).calls() == 1 && rpc.figures(UNARY).inFlight() == 0;
        });

        assertThat(rpc.pool().arrivals()).isZero();
    }

    @Test
    void aCallOfAMethodThatTheServerLacksCountsNowhere() {
        rpc.start();

        rpc.roundTrip();

        assertThat(rpc.resources.snapshot().methods())
                .extracting(MethodSnapshot::calls)
                .containsOnly(0L);
    }

    @Test
    void aCallThatOtherResourcesBeganGoesToThoseWithTheOutermostInterceptor() {
        try (RpcResources other = RpcResources.builder().build()) {
            rpc.afterWiring = server ->
                    server.addStreamTracerFactory(GrpcResources.of(other).serverTracerFactory());
            rpc.start();

            assertThat(rpc.call(UNARY).code()).isEqualTo(Status.Code.OK);

            assertThat(rpc.settledFigures(UNARY).calls()).isOne();
            assertThat(rpc.pool().arrivals()).isOne();
            assertThat(other.snapshot().methods()).isEmpty();
            assertThat(other.snapshot().slots().get(0).arrivals()).isZero();
        }
    }
}
