package io.github.rpcresources.slots.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.slots.SlotOptions;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Checks and keeps what was set through {@link SlotOptions}. */
public final class SlotConfig implements SlotOptions {
    private @Nullable Integer limit;
    private boolean adaptive;
    private int queueCapacity = 1000;
    private long queueBytes = 64L << 20;
    private Duration maxWait = Duration.ofSeconds(1);
    private boolean enforce = true;

    @Override
    @CanIgnoreReturnValue
    public SlotConfig limit(int limit) {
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

    @Override
    @CanIgnoreReturnValue
    public SlotConfig adaptiveLimit() {
        this.limit = null;
        this.adaptive = true;
        return this;
    }

    public boolean isAdaptive() {
        return adaptive;
    }

    @Override
    @CanIgnoreReturnValue
    public SlotConfig unlimited() {
        this.limit = null;
        this.adaptive = false;
        return this;
    }

    @Override
    @CanIgnoreReturnValue
    public SlotConfig queueCapacity(int waiters) {
        if (waiters < 0) {
            throw new IllegalArgumentException("queue capacity must be 0 or more, such as 1000, but was " + waiters);
        }
        this.queueCapacity = waiters;
        return this;
    }

    public int queueCapacity() {
        return queueCapacity;
    }

    @Override
    @CanIgnoreReturnValue
    public SlotConfig queueBytes(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("queue bytes must be 0 or more, such as 64MB, but was " + bytes);
        }
        this.queueBytes = bytes;
        return this;
    }

    public long queueBytes() {
        return queueBytes;
    }

    @Override
    @CanIgnoreReturnValue
    public SlotConfig maxWait(Duration wait) {
        if (wait.compareTo(Duration.ofMillis(1)) < 0 || wait.compareTo(Duration.ofDays(1)) > 0) {
            throw new IllegalArgumentException("max wait must be from 1ms to 24h, such as 500ms, but was " + wait
                    + " (for no waiting, set the queue capacity to 0)");
        }
        this.maxWait = wait;
        return this;
    }

    public Duration maxWait() {
        return maxWait;
    }

    @Override
    @CanIgnoreReturnValue
    public SlotConfig enforce(boolean enforce) {
        this.enforce = enforce;
        return this;
    }

    public boolean enforce() {
        return enforce;
    }
}
