package io.github.rpcresources.grpc;

import io.grpc.ServerCall;
import org.jspecify.annotations.Nullable;

/** A listener that treats all callbacks alike. */
abstract class UniformListener<Q> extends ServerCall.Listener<Q> {
    abstract void on(Callback.Kind kind, @Nullable Object argument);

    @Override
    public void onMessage(Q request) {
        on(Callback.Kind.MESSAGE, request);
    }

    @Override
    public final void onHalfClose() {
        on(Callback.Kind.HALF_CLOSE, null);
    }

    @Override
    public final void onReady() {
        on(Callback.Kind.READY, null);
    }

    /** See {@link CallEvents}. */
    public final void onEvent(@Nullable Object event) {
        on(Callback.Kind.EVENT, event);
    }

    @Override
    public final void onCancel() {
        on(Callback.Kind.CANCEL, null);
    }

    @Override
    public final void onComplete() {
        on(Callback.Kind.COMPLETE, null);
    }
}
