package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static io.github.rpcresources.testing.Rpc.UNARY;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.call.CallHandle;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Covers {@code UnseenCall} and {@code CallEnds}. */
class SwitchedOffTest {
    @RegisterExtension
    final Loopback rpc = new Loopback();

    @Test
    void aServerThatIsWiredByHandKeepsItsInterceptorsAndIsNeitherMeasuredNorLimited() {
        List<ServerCall<byte[], byte[]>> open = new CopyOnWriteArrayList<>();
        List<Status> intercepted = new CopyOnWriteArrayList<>();
        rpc.beforeAdmission = List.of(Rpc.beforeClose(intercepted::add));
        rpc.settings
                .enabled(false)
                .slots(slots -> slots.limit(1).queueCapacity(0))
                .method(UNARY.getFullMethodName(), method -> method.timeout(Duration.ofMillis(1)));
        rpc.serve(UNARY, Rpc.afterHalfClose(open::add)).start();

        List<Exchange> calls = List.of(rpc.call(UNARY), rpc.call(UNARY), rpc.call(UNARY));
        eventually(() -> open.size() == 3);
        open.forEach(Rpc::answer);

        assertThat(calls).allMatch(call -> call.code() == Status.Code.OK);
        assertThat(intercepted).hasSize(3);
        assertThat(rpc.resources.snapshot().methods()).isEmpty();
        assertThat(rpc.pool().arrivals()).isZero();
    }

    @Test
    void aHandlerStillLearnsFromItsHandleThatItsClientHasLeft() {
        var handle = new CompletableFuture<CallHandle>();
        rpc.settings.enabled(false);
        rpc.serve(
                        UNARY,
                        Rpc.afterHalfClose(call ->
                                handle.complete(rpc.resources.currentCall().orElseThrow())))
                .start();
        Exchange call = rpc.call(UNARY);
        assertThat(handle.join().hasEnded()).isFalse();

        call.cancel();

        eventually(() -> handle.join().hasEnded());
    }
}
