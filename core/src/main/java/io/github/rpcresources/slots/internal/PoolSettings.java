package io.github.rpcresources.slots.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.slots.SlotOptions;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One pool's settings, and the queue's time scales, which all follow from the max wait.
 *
 * @param fixedLimit the number of slots, or null if the limit is adaptive or there is none
 */
public record PoolSettings(
        @Nullable Integer fixedLimit,
        boolean adaptive,
        int queueCapacity,
        long queueBytes,
        Duration maxWait,
        boolean enforce,
        boolean paceStreams,
        boolean fairShare,
        Duration abandonAfter) {

    public static final PoolSettings DEFAULTS = new PoolSettings(
            null, false, 1000, 64L << 20, Duration.ofSeconds(1), true, false, false, Duration.ofSeconds(10));

    public static Builder builder() {
        return DEFAULTS.toBuilder();
    }

    public Builder toBuilder() {
        return new Builder(this);
    }

    public boolean limited() {
        return adaptive || fixedLimit != null;
    }

    String mode() {
        if (adaptive) {
            return "adaptive";
        }
        return fixedLimit != null ? "fixed" : "unlimited";
    }

    long maxWaitNanos() {
        return maxWait.toNanos();
    }

    /** Returns the wait that is acceptable for good: CoDel's target. */
    long targetWaitNanos() {
        return maxWaitNanos() / 50;
    }

    /** Returns the span over which a queue's growth is judged: CoDel's interval. */
    long overloadIntervalNanos() {
        return maxWaitNanos() / 10;
    }

    /** Returns the wait after which a waiter gets turns ahead of more important ones. */
    long overdueNanos() {
        return maxWaitNanos() / 4;
    }

    @Override
    public String toString() {
        return "limit " + (fixedLimit != null ? fixedLimit.toString() : mode()) + ", queue capacity " + queueCapacity
                + ", queue bytes " + queueBytes + ", max wait " + maxWait.toMillis() + "ms, enforce " + enforce;
    }

    /** Checks each value as it is set. */
    public static final class Builder implements SlotOptions {
        private @Nullable Integer fixedLimit;
        private boolean adaptive;
        private int queueCapacity;
        private long queueBytes;
        private Duration maxWait;
        private boolean enforce;
        private boolean paceStreams;
        private boolean fairShare;
        private Duration abandonAfter;

        private Builder(PoolSettings from) {
            fixedLimit = from.fixedLimit;
            adaptive = from.adaptive;
            queueCapacity = from.queueCapacity;
            queueBytes = from.queueBytes;
            maxWait = from.maxWait;
            enforce = from.enforce;
            paceStreams = from.paceStreams;
            fairShare = from.fairShare;
            abandonAfter = from.abandonAfter;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder limit(int limit) {
            if (limit < 1) {
                throw new IllegalArgumentException("limit must be at least 1, such as 16, but was " + limit);
            }
            this.fixedLimit = limit;
            this.adaptive = false;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder adaptiveLimit() {
            this.fixedLimit = null;
            this.adaptive = true;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder unlimited() {
            this.fixedLimit = null;
            this.adaptive = false;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder queueCapacity(int waiters) {
            if (waiters < 0) {
                throw new IllegalArgumentException(
                        "queue capacity must be 0 or more, such as 1000, but was " + waiters);
            }
            this.queueCapacity = waiters;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder queueBytes(long bytes) {
            if (bytes < 0) {
                throw new IllegalArgumentException("queue bytes must be 0 or more, such as 64MB, but was " + bytes);
            }
            this.queueBytes = bytes;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder maxWait(Duration wait) {
            if (isOutOfRange(wait)) {
                throw new IllegalArgumentException("max wait must be from 1ms to 24h, such as 500ms, but was " + wait
                        + " (for no waiting, set the queue capacity to 0)");
            }
            this.maxWait = wait;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder enforce(boolean enforce) {
            this.enforce = enforce;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder paceStreams(boolean pace) {
            this.paceStreams = pace;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder fairShare(boolean fair) {
            this.fairShare = fair;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder abandonAfter(Duration time) {
            if (isOutOfRange(time)) {
                throw new IllegalArgumentException(
                        "abandon after must be from 1ms to 24h, such as 10s, but was " + time);
            }
            this.abandonAfter = time;
            return this;
        }

        private static boolean isOutOfRange(Duration time) {
            return time.compareTo(Duration.ofMillis(1)) < 0 || time.compareTo(Duration.ofDays(1)) > 0;
        }

        public PoolSettings build() {
            return new PoolSettings(
                    fixedLimit,
                    adaptive,
                    queueCapacity,
                    queueBytes,
                    maxWait,
                    enforce,
                    paceStreams,
                    fairShare,
                    abandonAfter);
        }
    }
}
