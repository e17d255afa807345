package io.github.rpcresources.slots;

import io.github.rpcresources.policy.Priority;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Limits how many callers use something at once, and serves those who must wait by priority.
 *
 * <p>Every acquire records the depth that it found and how long it waited. No wait outlasts the pool's
 * {@link SlotOptions#maxWait max wait}. Slots are not reentrant. Safe for any number of threads. Not for implementing.
 */
public interface SlotPool {

    /**
     * Takes a slot, blocking until one is free.
     *
     * @throws SlotRefusedException if the pool refuses, at once or after a wait
     * @throws InterruptedException if the thread is interrupted first, in which case it holds no slot
     */
    Slot acquire(Priority priority) throws InterruptedException;

    /** Takes a slot if that needs no wait. It never overtakes a waiter, and an empty result counts as a refusal. */
    Optional<Slot> tryAcquire(Priority priority);

    /**
     * Takes a slot without holding a thread. The future fails with {@link SlotRefusedException} if the pool refuses.
     *
     * <p>Cancelling the future or timing it out gives up the place in the queue. Do that to this future, before
     * chaining: a later stage that is cancelled or times out may skip the function that would close the slot. Once the
     * future has completed with a slot, closing that slot is the caller's job.
     *
     * <p>Chained stages run on the thread that freed the slot, or on the pool's timer, so give any that may block an
     * executor of their own.
     */
    CompletableFuture<Slot> acquireAsync(Priority priority);
}
