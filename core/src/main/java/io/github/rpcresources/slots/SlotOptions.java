package io.github.rpcresources.slots;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Settings of one slot pool. By default it has no limit, and only measures. */
public final class SlotOptions {
    private @Nullable Integer limit;
    private boolean adaptive;
    private int queueCapacity = 1000;
    private long queueBytes = 64L << 20;
    private Duration maxWait = Duration.ofSeconds(1);
    private boolean enforce = true;

    /** Creates the default settings. */
    public SlotOptions() {}

    /** Sets a fixed number of slots, in place of any earlier choice of limit. */
    @CanIgnoreReturnValue
    public SlotOptions limit(int limit) {
        if (limit < 1) {
            throw new IllegalArgumentException("limit must be at least 1, such as 16, but was " + limit);
        }
        this.limit = limit;
        this.adaptive = false;
        return this;
    }

    /** Returns the fixed number of slots, or null if the limit is adaptive or there is none. */
    public @Nullable Integer limit() {
        return limit;
    }

    /** Lets the pool find its own limit, in place of any earlier choice of limit. */
    @CanIgnoreReturnValue
    public SlotOptions adaptiveLimit() {
        this.limit = null;
        this.adaptive = true;
        return this;
    }

    /** Returns whether the pool finds its own limit. */
    public boolean isAdaptive() {
        return adaptive;
    }

    /** Removes any limit, which is the default. */
    @CanIgnoreReturnValue
    public SlotOptions unlimited() {
        this.limit = null;
        this.adaptive = false;
        return this;
    }

    /** Returns whether the pool has no limit, fixed or adaptive. */
    public boolean isUnlimited() {
        return limit == null && !adaptive;
    }

    /** Sets how many may wait, by default 1000. With 0, whoever finds no free slot is refused. */
    @CanIgnoreReturnValue
    public SlotOptions queueCapacity(int waiters) {
        if (waiters < 0) {
            throw new IllegalArgumentException("queue capacity must be 0 or more, such as 1000, but was " + waiters);
        }
        this.queueCapacity = waiters;
        return this;
    }

    /** Returns how many may wait. */
    public int queueCapacity() {
        return queueCapacity;
    }

    /** Sets how many bytes of requests waiting RPCs may hold together, by default 64 MB. */
    @CanIgnoreReturnValue
    public SlotOptions queueBytes(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("queue bytes must be 0 or more, such as 64MB, but was " + bytes);
        }
        this.queueBytes = bytes;
        return this;
    }

    /** Returns how many bytes of requests waiting RPCs may hold together. */
    public long queueBytes() {
        return queueBytes;
    }

    /**
     * Sets the longest wait for a slot: 1 ms to 24 hours, by default 1 s. The longer it is, the longer a queue may
     * grow before the pool counts as overloaded.
     */
    @CanIgnoreReturnValue
    public SlotOptions maxWait(Duration wait) {
        if (wait.compareTo(Duration.ofMillis(1)) < 0 || wait.compareTo(Duration.ofDays(1)) > 0) {
            throw new IllegalArgumentException("max wait must be from 1ms to 24h, such as 500ms, but was " + wait
                    + " (for no waiting, set the queue capacity to 0)");
        }
        this.maxWait = wait;
        return this;
    }

    /** Returns the longest wait for a slot. */
    public Duration maxWait() {
        return maxWait;
    }

    /** With false, nothing waits or is refused, and the pool only counts what would have. True by default. */
    @CanIgnoreReturnValue
    public SlotOptions enforce(boolean enforce) {
        this.enforce = enforce;
        return this;
    }

    /** Returns whether limits make callers wait. */
    public boolean enforce() {
        return enforce;
    }
}
