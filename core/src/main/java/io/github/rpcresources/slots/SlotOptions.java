package io.github.rpcresources.slots;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;

/** Settings of one slot pool. By default it has no limit, and only measures. Not for implementing. */
public interface SlotOptions {
    /** Sets a fixed number of slots, in place of any earlier choice of limit. */
    @CanIgnoreReturnValue
    SlotOptions limit(int limit);

    /** Lets the pool find its own limit, in place of any earlier choice of limit. */
    @CanIgnoreReturnValue
    SlotOptions adaptiveLimit();

    /** Removes any limit, which is the default. */
    @CanIgnoreReturnValue
    SlotOptions unlimited();

    /** Sets how many may wait, by default 1000. With 0, whoever finds no free slot is refused. */
    @CanIgnoreReturnValue
    SlotOptions queueCapacity(int waiters);

    /** Sets how many bytes of requests waiting RPCs may hold together, by default 64 MB. */
    @CanIgnoreReturnValue
    SlotOptions queueBytes(long bytes);

    /**
     * Sets the longest wait for a slot: 1 ms to 24 hours, by default 1 s. The longer it is, the longer a queue may
     * grow before the pool counts as overloaded.
     */
    @CanIgnoreReturnValue
    SlotOptions maxWait(Duration wait);

    /** With false, nothing waits or is refused, and the pool only counts what would have. True by default. */
    @CanIgnoreReturnValue
    SlotOptions enforce(boolean enforce);

    /**
     * With true, each message on an open stream waits for a free slot, by its priority, and is never refused. False by
     * default. It applies to the server's pool alone.
     */
    @CanIgnoreReturnValue
    SlotOptions paceStreams(boolean pace);

    /**
     * With true, the waiting callers of one priority get equal cost, by their weights, and the heaviest is refused first.
     * False by default. It applies to the server's pool alone.
     */
    @CanIgnoreReturnValue
    SlotOptions fairShare(boolean fair);

    /**
     * Sets for how long a cancelled {@code UNTIL_CLOSED} call may keep its slot: 1 ms to 24 hours, by default 10 s. It
     * applies to the server's pool alone.
     */
    @CanIgnoreReturnValue
    SlotOptions abandonAfter(Duration time);
}
