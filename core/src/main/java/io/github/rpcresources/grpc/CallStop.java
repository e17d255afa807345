package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.call.internal.Ending;
import io.github.rpcresources.internal.Threads;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/**
 * Ends a call for a limit or an operator. The client gets a status that says why, and the app sees a cancel.
 *
 * <p>A {@code ServerCall} is for one thread at a time. The stop has already shut the app out, so this only has to wait for a write
 * that was under way. The status then queues behind whatever the client has yet to read. If it does not leave in time, all of that is
 * discarded. That happens at once if it is the reason for the stop, or if the app has closed the call and so queued a status of its own.
 *
 * <p>Where the transport does not show its queue, the stream is reset instead. grpc-java does that for a context that is cancelled by
 * a timeout and for no other. So the context is only cancelled once it is known which it is to be.
 */
final class CallStop {
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long DISCARD_AFTER_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Threads threads;
    private final TrackedCall<?, ?> call;
    private final CallTracer tracer;
    private final Ending reason;
    private final Status status;

    CallStop(ServerWiring wiring, TrackedCall<?, ?> call, CallTracer tracer, Ending reason) {
        this.threads = wiring.engine().threads();
        this.call = call;
        this.tracer = tracer;
        this.reason = reason;
        this.status = Status.Code.valueOf(reason.status())
                .toStatus()
                .withDescription(
                        "The call " + requireNonNull(call.active.budget()).describe(reason) + " ("
                                + wiring.refusals().where(call) + ")");
    }

    Status.Code code() {
        return status.getCode();
    }

    /**
     * A close runs the app's outer interceptors and tracers, so no timer does that. This may be called under any lock, unless the
     * reason is unsent bytes. Then it needs no timer, and so works after the resources have closed.
     */
    void start() {
        Runnable first = call.life.ending() == Ending.APP ? this::discard : this::close;
        if (reason.isForUnsentBytes()) {
            threads.execute(first);
        } else {
            threads.schedule(0, () -> threads.execute(first));
        }
        threads.schedule(DISCARD_AFTER_NANOS, () -> {
            if (!tracer.hasCancelledContext()) {
                threads.execute(this::discard);
            }
        });
    }

    private void close() {
        call.active.billAsWaste();
        call.returnSlot();
        while (call.isWriting()) {
            LockSupport.parkNanos(RETRY_NANOS);
        }
        call.closeTransport(status, trailers());
        if (reason.isForUnsentBytes()) {
            discard();
        }
    }

    private void discard() {
        ServedSendingHalf replies = call.replies();
        if (replies != null) {
            replies.queue().discard(status, call.reported(trailers()));
        } else {
            tracer.cancelContext(new TimeoutException(status.getDescription()));
        }
    }

    private static Metadata trailers() {
        Metadata trailers = new Metadata();
        Pushback.add(trailers, Pushback.NEVER);
        return trailers;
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
