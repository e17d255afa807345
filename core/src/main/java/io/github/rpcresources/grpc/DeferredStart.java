package io.github.rpcresources.grpc;

import io.grpc.Context;
import io.grpc.ServerCall;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the handler of a stream that has no slot yet, and starts it at the first callback after admission.
 *
 * <p>Callbacks are normally held further out until then. An interceptor that authenticates asynchronously may still
 * replay some that it had buffered, so those are kept here.
 */
final class DeferredStart<Q> extends ServerCall.Listener<Q> {
    private final Admission admission;
    private final Supplier<ServerCall.Listener<Q>> start;
    private final Context context = Context.current();
    private final Queue<Consumer<ServerCall.Listener<Q>>> early = new ArrayDeque<>(2);
    private ServerCall.@Nullable Listener<Q> handler;

    DeferredStart(Admission admission, Supplier<ServerCall.Listener<Q>> start) {
        this.admission = admission;
        this.start = start;
    }

    @Override
    public void onMessage(Q request) {
        if (handler != null) {
            handler.onMessage(request);
        } else {
            deliver(listener -> listener.onMessage(request));
        }
    }

    @Override
    public void onHalfClose() {
        admission.throwRepeatedStartFailure();
        deliver(ServerCall.Listener::onHalfClose);
    }

    @Override
    public void onReady() {
        deliver(ServerCall.Listener::onReady);
    }

    /** See {@link CallEvents}. */
    public void onEvent(@Nullable Object event) {
        deliver(listener -> CallEvents.deliver(listener, event));
    }

    @Override
    public void onCancel() {
        if (handler != null) {
            handler.onCancel();
        }
    }

    @Override
    public void onComplete() {
        if (handler != null) {
            handler.onComplete();
        }
    }

    private void deliver(Consumer<ServerCall.Listener<Q>> callback) {
        early.add(callback);
        if (handler == null && admission.isAdmitted()) {
            startHandler();
        }
        while (handler != null && !early.isEmpty()) {
            early.remove().accept(handler);
        }
    }

    private void startHandler() {
        handler = new ServerCall.Listener<>() {}; // Stays if the start throws: stock sends such a call nothing more.
        Context previous = context.attach();
        try {
            handler = start.get();
        } catch (RuntimeException | Error e) {
            admission.streamFailedToStart(e);
            throw e;
        } finally {
            context.detach(previous);
        }
    }
}
