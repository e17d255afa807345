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
     * <p>Cancelling or timing out the future, or a stage chained to it, gives up the place in the queue. Once there is
     * a slot, closing it is the caller's job. The function that is given the slot, and any {@code whenComplete}, then
     * runs even if its own stage has been cancelled or timed out, so that it can. Other such stages are skipped, as are
     * stages of two futures, such as {@code thenCombine}.
     *
     * <p>Chained stages run on the thread that freed the slot, so give any that may block an executor of their own.
     */
    CompletableFuture<Slot> acquireAsync(Priority priority);
}
