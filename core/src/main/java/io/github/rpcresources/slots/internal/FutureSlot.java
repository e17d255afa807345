package io.github.rpcresources.slots.internal;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.slots.SlotRefusedException;
import java.util.concurrent.CompletableFuture;

/** The ticket, and then the slot, of a caller that waits through a future. */
final class FutureSlot extends Ticket implements Slot {
    private final String poolName;
    private final CompletableFuture<Slot> future = new Stage<>();

    FutureSlot(String poolName, MethodProfile profile, Priority priority) {
        super(profile, priority, 0, NO_DEADLINE);
        this.poolName = poolName;
    }

    /** Returns the future of a queued ticket. If it ends with anything but this slot, the ticket is given up. */
    @SuppressWarnings("FutureReturnValueIgnored") // The caller sees any failure through the future itself.
    CompletableFuture<Slot> whileQueued() {
        future.whenComplete((slot, failure) -> {
            if (slot != this) {
                abandon();
            }
        });
        return future;
    }

    @Override
    protected void onGranted() {
        future.complete(this);
    }

    @Override
    protected void onRefused(RefusalReason reason) {
        future.completeExceptionally(new SlotRefusedException(poolName, reason));
    }

    @Override
    public void close() {
        finish(-1);
    }

    /**
     * The future, or a stage chained to it. A stage that is cancelled or timed out never runs its function, which would
     * have closed the slot, so ending one from outside cancels the wait as well.
     */
    private final class Stage<T> extends CompletableFuture<T> {
        @Override
        public <U> CompletableFuture<U> newIncompleteFuture() {
            return new Stage<>();
        }

        @Override
        public boolean cancel(boolean mayInterruptIfRunning) {
            return stopWaitingIf(super.cancel(mayInterruptIfRunning));
        }

        @Override
        public boolean complete(T value) {
            return stopWaitingIf(super.complete(value));
        }

        @Override
        public boolean completeExceptionally(Throwable failure) {
            return stopWaitingIf(super.completeExceptionally(failure));
        }

        private boolean stopWaitingIf(boolean ended) {
            if (ended && !future.isDone()) {
                future.cancel(false);
            }
            return ended;
        }
    }
}
