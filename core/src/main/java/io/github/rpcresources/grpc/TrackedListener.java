package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.batching.internal.BatchedStream;
import io.github.rpcresources.call.internal.ActiveCall;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.Status;
import org.jspecify.annotations.Nullable;

/** Delivers each of a call's callbacks to the app's interceptors as a callback of its {@link ActiveCall}. */
final class TrackedListener<Q> extends UniformListener<Q> {
    private final TrackedCall<Q, ?> tracked;
    private final ServerCall.Listener<Q> interceptors;
    private final Runnable afterComplete;

    private TrackedListener(TrackedCall<Q, ?> tracked, ServerCall.Listener<Q> interceptors, Runnable afterComplete) {
        this.afterComplete = afterComplete;
        this.tracked = tracked;
        this.interceptors = interceptors;
    }

    static <Q, R> ServerCall.Listener<Q> start(
            TrackedCall<Q, R> tracked, Metadata headers, ServerCallHandler<Q, R> next, Runnable afterComplete) {
        int mark = tracked.active.enter();
        try {
            return new TrackedListener<>(
                    tracked,
                    requireNonNull(next.startCall(tracked, headers), "startCall() returned a null listener"),
                    afterComplete);
        } catch (Throwable t) {
            if (!tracked.noteThrow(t)) {
                return new TrackedListener<>(tracked, new ServerCall.Listener<>() {}, afterComplete);
            }
            tracked.closeFirstIfReporting(Status.fromThrowable(t));
            tracked.finish(); // grpc-java closes the stream, and no callback follows.
            throw t;
        } finally {
            tracked.active.exit(mark);
        }
    }

    @Override
    public void onMessage(Q request) {
        if (tracked.currentDrain() == null) {
            if (tracked.delayed() == null) {
                tracked.messageHasThread();
            }
            super.onMessage(request);
        } else {
            try {
                interceptors.onMessage(request);
            } catch (Throwable t) {
                if (passesOn(t)) {
                    throw t;
                }
            }
        }
    }

    private boolean passesOn(Throwable thrown) {
        boolean passes = tracked.noteThrow(thrown);
        if (passes && !tracked.life.isClosed()) {
            tracked.closeFirstIfReporting(TrackedCall.statusAfter(thrown));
        }
        return passes;
    }

    @Override
    void on(Callback.Kind kind, @Nullable Object argument) {
        BatchedStream batched = tracked.batched;
        int mark = tracked.active.enter();
        try {
            if ((kind.isLast() && tracked.life.isStopped()) || (kind == Callback.Kind.CANCEL && tracked.stopsWork())) {
                // To the transport, a stop is a close like any other.
                tracked.active.cleanUp(() -> {
                    tracked.finish();
                    interceptors.onCancel();
                });
                return;
            }
            if (kind.isLast()) {
                tracked.finish();
            }
            ServedSendingHalf replies = kind == Callback.Kind.READY ? tracked.replies() : null;
            if (replies != null) {
                replies.readyHasCome();
            }
            kind.deliver(interceptors, argument);
        } catch (Throwable t) {
            if (passesOn(t)) {
                throw t;
            }
        } finally {
            if (batched != null) {
                batched.callbackEnded();
            }
            tracked.active.exit(mark);
            if (kind == Callback.Kind.COMPLETE) {
                afterComplete.run();
            }
        }
    }
}
