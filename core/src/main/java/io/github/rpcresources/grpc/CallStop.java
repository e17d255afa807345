package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.call.internal.Ending;
import io.github.rpcresources.internal.Threads;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Ends a call for a budget or an operator. The client gets a status that says why, and the app sees a cancel.
 *
 * <p>A {@code ServerCall} is for one thread at a time. The stop has already shut the app out, so this only has to
 * wait for a write that was under way. The status then queues behind whatever the client has yet to read. If it does not
 * leave in time, the stream is reset, which grpc-java does for a context that is cancelled by a timeout and for no other.
 * So the context is only cancelled once it is known which it is to be.
 */
final class CallStop {
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long RESET_AFTER_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Threads threads;
    private final TrackedCall<?, ?> call;
    private final CallTracer tracer;
    private final Status status;

    CallStop(ServerWiring wiring, TrackedCall<?, ?> call, CallTracer tracer, Ending reason) {
        this.threads = wiring.engine().threads();
        this.call = call;
        this.tracer = tracer;
        this.status = Status.Code.valueOf(reason.status())
                .toStatus()
                .withDescription(
                        "The call " + requireNonNull(call.active.budget()).describe(reason) + " ("
                                + wiring.refusals().where(call) + ")");
    }

    Status.Code code() {
        return status.getCode();
    }

    /** May be called under any lock. A close runs the app's outer interceptors and tracers, so no timer does that. */
    void start() {
        executeAfter(0, () -> {
            call.active.billAsWaste();
            call.returnSlot();
            closeWhenQuiet();
        });
        threads.schedule(RESET_AFTER_NANOS, this::resetIfStalled);
    }

    private void executeAfter(long delayNanos, Runnable task) {
        threads.schedule(delayNanos, () -> threads.execute(task));
    }

    private void closeWhenQuiet() {
        if (call.isWriting()) {
            executeAfter(RETRY_NANOS, this::closeWhenQuiet);
            return;
        }
        Metadata trailers = new Metadata();
        Pushback.add(trailers, Pushback.NEVER);
        call.delegate().close(status, trailers);
    }

    private void resetIfStalled() {
        if (!tracer.hasCancelledContext()) {
            threads.execute(() -> tracer.cancelContext(new TimeoutException(status.getDescription())));
        }
    }

    /** The status has left. The handler may be too busy to be given its last callback. */
    void streamClosed() {
        threads.execute(this::cancelContext);
    }

    /** Runs the app's listeners. */
    void cancelContext() {
        tracer.cancelContext(new CancellationException(status.getDescription()));
    }
}
