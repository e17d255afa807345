package io.github.rpcresources.slots;

import io.github.rpcresources.policy.Priority;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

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
     * Starts the work once it has a slot, and gives the slot back when the work's stage ends, or when the work throws. No
     * thread is held meanwhile. The future ends as that stage does, or fails with {@link SlotRefusedException}.
     *
     * <p>With a slot free, the work starts on this thread. After a wait it starts on one of the pools' own, so it should
     * only set something going. Cancelling or timing out the future gives up the place in the queue. Work that has
     * started goes on, and keeps its slot until it ends.
     */
    <T extends @Nullable Object> CompletableFuture<T> runAsync(
            Priority priority, Supplier<? extends CompletionStage<T>> work);
}
