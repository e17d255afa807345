package io.github.rpcresources.policy.internal;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.policy.MethodOptions;
import io.github.rpcresources.policy.OnCancel;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.util.internal.Durations;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A match and the settings that it gives. A null setting is left to a wider match. */
public record MethodRule(
        MethodMatch match,
        @Nullable Priority priority,
        @Nullable Integer limit,
        @Nullable Boolean batching,
        @Nullable SlotMode slot,
        @Nullable Duration timeout,
        @Nullable Duration maxCpu,
        @Nullable OnCancel onCancel) {

    public MethodRule {
        if (limit != null && slot == SlotMode.NONE) {
            throw new IllegalArgumentException(
                    match + " has a limit, but with slot none it takes no slots. Remove one of the two");
        }
    }

    /** Starts on a rule that sets nothing. */
    public static Builder builder(MethodMatch match) {
        return new MethodRule(match, null, null, null, null, null, null, null).toBuilder();
    }

    public Builder toBuilder() {
        return new Builder(this);
    }

    /** Checks each value as it is set. */
    public static final class Builder implements MethodOptions {
        private final MethodMatch match;
        private @Nullable Priority priority;
        private @Nullable Integer limit;
        private @Nullable Boolean batching;
        private @Nullable SlotMode slot;
        private @Nullable Duration timeout;
        private @Nullable Duration maxCpu;
        private @Nullable OnCancel onCancel;

        private Builder(MethodRule from) {
            match = from.match;
            priority = from.priority;
            limit = from.limit;
            batching = from.batching;
            slot = from.slot;
            timeout = from.timeout;
            maxCpu = from.maxCpu;
            onCancel = from.onCancel;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder priority(Priority priority) {
            this.priority = requireNonNull(priority, "priority");
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder limit(int limit) {
            if (limit < 1) {
                throw new IllegalArgumentException("limit must be at least 1, but was " + limit);
            }
            this.limit = limit;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder batching(boolean batching) {
            this.batching = batching;
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder slot(SlotMode mode) {
            this.slot = requireNonNull(mode, "slot");
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder timeout(Duration longest) {
            this.timeout = inRange("timeout", longest);
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder maxCpu(Duration most) {
            this.maxCpu = inRange("max CPU", most);
            return this;
        }

        @Override
        @CanIgnoreReturnValue
        public Builder onCancel(OnCancel action) {
            this.onCancel = requireNonNull(action, "action");
            return this;
        }

        private static Duration inRange(String setting, Duration time) {
            if (time.compareTo(Duration.ofMillis(1)) < 0 || time.compareTo(Duration.ofDays(30)) > 0) {
                throw new IllegalArgumentException(
                        setting + " must be from 1ms to 30d, such as 2s, but was " + Durations.format(time));
            }
            return time;
        }

        public MethodRule build() {
            return new MethodRule(match, priority, limit, batching, slot, timeout, maxCpu, onCancel);
        }
    }
}
