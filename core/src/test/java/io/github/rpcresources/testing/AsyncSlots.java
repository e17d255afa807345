package io.github.rpcresources.testing;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.slots.SlotPool;
import java.util.concurrent.CompletableFuture;

/** Lets one thread play many callers of a pool. */
public final class AsyncSlots {
    private AsyncSlots() {}

    /** Asks for a slot, which is held until the test closes it. The future stays incomplete if the pool refuses. */
    public static CompletableFuture<Slot> ask(SlotPool pool) {
        var granted = new CompletableFuture<Slot>();
        var work = new CompletableFuture<Void>();
        var unused = pool.runAsync(Priority.NORMAL, () -> {
            granted.complete(() -> work.complete(null));
            return work;
        });
        return granted;
    }
}
