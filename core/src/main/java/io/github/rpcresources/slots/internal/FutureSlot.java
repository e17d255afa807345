package io.github.rpcresources.slots.internal;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.slots.SlotRefusedException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The ticket, and then the slot, of a caller that waits through a future. */
final class FutureSlot extends Ticket implements Slot {
    private final String poolName;
    private final Executor stages;
    private final CompletableFuture<Slot> future = new SlotStage<>(null);

    /** Completing the future runs the app's stages, so {@code stages} does that. */
    FutureSlot(String poolName, MethodProfile profile, Priority priority, Executor stages) {
        super(profile, priority, 0, NO_DEADLINE);
        this.poolName = poolName;
        this.stages = stages;
    }

    CompletableFuture<Slot> grantedAtOnce() {
        future.complete(this);
        return future;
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
        complete(() -> future.complete(this));
    }

    @Override
    protected void onRefused(RefusalReason reason) {
        complete(() -> future.completeExceptionally(new SlotRefusedException(poolName, reason)));
    }

    private void complete(Runnable completion) {
        stages.execute(() -> {
            try {
                completion.run();
            } catch (OutOfMemoryError e) {
                announceLater();
            }
        });
    }

    @Override
    public void close() {
        finish(-1);
    }
}
