package io.github.rpcresources.internal;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;

/**
 * Ends the books of calls whose last callback never comes, as when the app's executor rejects it. Each call whose
 * stream has closed stays here for a round or two of the sampler, by when nearly all have ended by themselves.
 */
public final class ClosedCalls {
    private final Queue<BooleanSupplier> arrived = new ConcurrentLinkedQueue<>();

    // Touched by the sampler only.
    private final Queue<BooleanSupplier> overdue = new ArrayDeque<>();

    /** Takes a function that ends the call unless it is busy, and tells whether the call has ended by now. */
    public void add(BooleanSupplier tryToEnd) {
        arrived.add(tryToEnd);
    }

    void tick() {
        overdue.removeIf(BooleanSupplier::getAsBoolean);
        for (BooleanSupplier call = arrived.poll(); call != null; call = arrived.poll()) {
            overdue.add(call);
        }
    }
}
