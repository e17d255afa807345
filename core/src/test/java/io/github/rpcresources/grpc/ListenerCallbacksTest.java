package io.github.rpcresources.grpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A callback that a newer grpc-java adds would be swallowed without a word, so this runs on every tested version.
 *
 * <p>It also covers {@code CallEvents}.
 */
class ListenerCallbacksTest {
    @RegisterExtension
    final Loopback rpc = new Loopback();

    @Test
    void ourListenersOverrideEveryCallback() {
        assertThat(Stream.of(UniformListener.class.getDeclaredMethods()).map(Method::getName))
                .containsAll(Stream.of(ServerCall.Listener.class.getDeclaredMethods())
                        .map(Method::getName)
                        .toList());
    }

    @Test
    void anEventReachesTheListener() {
        Optional<Method> trigger = Stream.of(ServerCall.class.getMethods())
                .filter(method -> method.getName().equals("triggerEvent"))
                .findFirst();
        assumeTrue(trigger.isPresent(), "This grpc-java has no events");
        rpc.serve(Rpc.CHAT, (call, headers) -> {
                    try {
                        trigger.get().invoke(call, Status.ABORTED);
                    } catch (ReflectiveOperationException e) {
                        throw new LinkageError("triggerEvent", e);
                    }
                    return new ClosesOnEvent(call);
                })
                .start();

        assertThat(rpc.call(Rpc.CHAT).code()).isEqualTo(Status.Code.ABORTED);
    }

    static final class ClosesOnEvent extends ServerCall.Listener<byte[]> {
        private final ServerCall<?, ?> call;

        ClosesOnEvent(ServerCall<?, ?> call) {
            this.call = call;
        }

        public void onEvent(Object status) {
            call.close((Status) status, new Metadata());
        }
    }
}
