package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DelayedListenerTest {
    private static final int PARSED_BYTES = 32 << 20;

    @RegisterExtension
    final Loopback rpc = new Loopback();

    @Test
    void theParsingOfARequestThatIsHeldIsBilledThoughAnotherThreadDeliversIt() {
        var parser = new CompletableFuture<Thread>();
        var swelling = new MethodDescriptor.Marshaller<byte[]>() {
            @Override
            public InputStream stream(byte[] value) {
                return Rpc.BYTES.stream(value);
            }

            @Override
            public byte[] parse(InputStream stream) {
                parser.complete(Thread.currentThread());
                return new byte[PARSED_BYTES];
            }
        };
        rpc.settings.slots(slots -> slots.limit(1));
        rpc.serverSetup = server -> server.executor(task -> new Thread(task).start());
        rpc.serve(Rpc.UNARY.toBuilder(swelling, Rpc.BYTES).build(), Rpc.answering(() -> {}))
                .start();

        // A unary client would send its request only with the half-close.
        Exchange call = rpc.open(Rpc.method("Unary", MethodDescriptor.MethodType.CLIENT_STREAMING))
                .reading()
                .send(Rpc.numbered(0));
        eventually(() -> parser.isDone() && !parser.get().isAlive());

        assertThat(call.halfClose().code()).isEqualTo(Status.Code.OK);
        assertThat(rpc.settledFigures(Rpc.UNARY).allocatedBytes()).isGreaterThanOrEqualTo(PARSED_BYTES);
    }
}
