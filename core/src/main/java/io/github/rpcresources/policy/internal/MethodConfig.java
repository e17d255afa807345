package io.github.rpcresources.policy.internal;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.policy.MethodOptions;
import io.github.rpcresources.policy.Priority;
import org.jspecify.annotations.Nullable;

/** Checks and keeps what was set through {@link MethodOptions}. */
public final class MethodConfig implements MethodOptions {
    private @Nullable Priority priority;
    private @Nullable Integer limit;
    private @Nullable Boolean batching;

    @Override
    @CanIgnoreReturnValue
    public MethodConfig priority(Priority priority) {
        this.priority = requireNonNull(priority, "priority");
        return this;
    }

    public @Nullable Priority priority() {
        return priority;
    }

    @Override
    @CanIgnoreReturnValue
    public MethodConfig limit(int limit) {
        if (limit < 1) {
            throw new IllegalArgumentException("limit must be at least 1, but was " + limit);
        }
        this.limit = limit;
        return this;
    }

    public @Nullable Integer limit() {
        return limit;
    }

    @Override
    @CanIgnoreReturnValue
    public MethodConfig batching(boolean batching) {
        this.batching = batching;
        return this;
    }

    public @Nullable Boolean batching() {
        return batching;
    }
}
