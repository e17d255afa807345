package io.github.rpcresources.grpc;

import io.grpc.Context;
import io.grpc.Deadline;

/**
 * The {@code Context} of a call that may have to wait. It has the values, deadline and cancels of grpc-java's own.
 *
 * <p>grpc-java also cancels that one as soon as {@code onComplete} returns, trusting that no other callback can be
 * running. A handler that resumed on another thread may still be, so this one ends only when it is told to.
 */
final class ShieldedContext {
    private final Context.CancellableContext context;

    ShieldedContext() {
        Context original = Context.current();
        Deadline deadline = original.getDeadline();
        this.context =
                deadline == null ? original.fork().withCancellation() : UntimedDeadlines.add(original.fork(), deadline);
        original.addListener(this::originalEnded, Runnable::run);
    }

    private void originalEnded(Context original) {
        if (original.cancellationCause() != null) {
            context.cancel(original.cancellationCause());
        }
    }

    Context attach() {
        return context.attach();
    }

    void detach(Context previous) {
        context.detach(previous);
    }

    boolean isCancelled() {
        return context.isCancelled();
    }

    /** The call has completed, or failed to start. */
    void end() {
        context.cancel(null);
    }
}
