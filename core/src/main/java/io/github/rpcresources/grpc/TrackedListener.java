package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.batching.internal.DrainListener;
import io.github.rpcresources.batching.internal.ServedStream;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import org.jspecify.annotations.Nullable;

/**
 * Delivers one call's callbacks, each inside the call's bracket, and holds back those that would run the handler until
 * the call has a slot.
 *
 * <p>Where a call may have to wait, its callbacks go through a {@link CallbackQueue} until admission is over. They then
 * run one at a time and in order, on whichever thread. The fields here rely on that.
 */
final class TrackedListener<Q, R> extends ServerCall.Listener<Q> implements DrainListener {
    private final TrackedCall<Q, R> call;
    private final Admission admission;
    private final boolean singleRequest;

    private ServerCall.@Nullable Listener<Q> app;
    private boolean requestSeen;
    private boolean holdingRequest;
    private @Nullable Q heldRequest;
    private boolean inDrain;

    TrackedListener(TrackedCall<Q, R> call) {
        this.call = call;
        this.admission = call.admission();
        this.singleRequest = call.getMethodDescriptor().getType().clientSendsOneMessage();
    }

    void start(Metadata headers, ServerCallHandler<Q, R> next) {
        call.batch(this);
        admission.resumeWith(this);
        boolean started = false;
        call.enter();
        try {
            app = requireNonNull(next.startCall(call, headers), "startCall() returned a null listener");
            started = true;
        } finally {
            call.exit();
            if (!started) {
                call.end(); // grpc-java closes the stream, and no callback follows.
            }
        }
        admission.callStarted();
    }

    private ServerCall.Listener<Q> app() {
        return requireNonNull(app);
    }

    @Override
    public void onMessage(Q request) {
        if (call.batched() != null && call.isCancelled()) {
            return; // grpc-java asks only once per drain.
        }
        if (!inDrain) {
            CallbackQueue queue = admission.queue();
            dispatch(
                    Callback.MESSAGE,
                    queue == null || queue.isRetired() ? request : BufferedRequestStream.keep(request));
        } else {
            passOn(request);
        }
    }

    private void passOn(@Nullable Q request) {
        ServedStream batched = call.batched();
        if (batched == null) {
            app().onMessage(request);
        } else {
            batched.deliver(app(), request);
        }
    }

    @Override
    public void onHalfClose() {
        dispatch(Callback.HALF_CLOSE, null);
    }

    @Override
    public void onReady() {
        dispatch(Callback.READY, null);
    }

    /** See {@link CallEvents}. */
    public void onEvent(@Nullable Object event) {
        dispatch(Callback.EVENT, event);
    }

    @Override
    public void onCancel() {
        admission.callEnding();
        dispatch(Callback.CANCEL, null);
    }

    @Override
    public void onComplete() {
        admission.callEnding();
        // grpc-java cancels the call's Context when this returns, which must not hit a handler that is still running.
        admission.awaitResumedCallbacks();
        dispatch(Callback.COMPLETE, null);
    }

    private void dispatch(Callback callback, @Nullable Object argument) {
        CallbackQueue queue = admission.queue();
        if (queue == null || !queue.offer(() -> deliver(callback, argument))) {
            deliver(callback, argument);
        }
    }

    @SuppressWarnings("unchecked") // The argument of MESSAGE is a request.
    private void deliver(Callback callback, @Nullable Object argument) {
        boolean last = callback == Callback.CANCEL || callback == Callback.COMPLETE;
        if (!last && admission.isTurnedAway()) {
            return;
        }
        call.enter();
        try {
            switch (callback) {
                case MESSAGE -> message((Q) argument);
                case HALF_CLOSE -> halfClose();
                case READY -> app().onReady();
                case EVENT -> CallEvents.deliver(app(), argument);
                case CANCEL -> app().onCancel();
                case COMPLETE -> app().onComplete();
            }
        } finally {
            call.exit();
            if (last) {
                call.end();
            }
        }
    }

    /** Some handlers start on the request rather than on the half-close, so it is held too if the call may wait. */
    private void message(@Nullable Q request) {
        boolean first = !requestSeen;
        requestSeen = true;
        if (first && singleRequest && admission.queue() != null) {
            holdingRequest = true;
            heldRequest = request;
        } else {
            releaseRequest();
            passOn(request);
        }
    }

    private void releaseRequest() {
        if (holdingRequest) {
            Q request = heldRequest;
            holdingRequest = false;
            heldRequest = null;
            app().onMessage(request);
        }
    }

    private void halfClose() {
        if (!singleRequest || !requestSeen || admission.admit()) {
            releaseRequest();
            app().onHalfClose();
        }
    }

    /** Goes on with a call that has waited for its slot. It runs inside the bracket, and through every interceptor. */
    void resume() {
        if (singleRequest) {
            releaseRequest();
            app().onHalfClose();
        } else {
            startStream();
        }
    }

    private void startStream() {
        try {
            app().onReady(); // Allowed at any time. It carries the interceptors' context to the deferred start.
        } catch (RuntimeException e) {
            // Interceptors that map a handler's exceptions catch them in startCall, now long over, or in onHalfClose.
            if (!admission.repeatStartFailure(e)) {
                throw e;
            }
            app().onHalfClose();
            if (!admission.isClosed()) {
                throw e;
            }
        }
    }

    @Override
    public void drainStarted() {
        CallbackQueue queue = admission.queue();
        inDrain = (queue == null || queue.isRetired()) && !admission.isTurnedAway();
        if (inDrain) {
            call.enter();
        }
    }

    @Override
    public void drainEnded() {
        if (inDrain) {
            inDrain = false;
            call.exit();
        }
    }

    private enum Callback {
        MESSAGE,
        HALF_CLOSE,
        READY,
        EVENT,
        CANCEL,
        COMPLETE
    }
}
