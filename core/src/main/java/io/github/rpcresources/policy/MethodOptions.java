package io.github.rpcresources.policy;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import org.jspecify.annotations.Nullable;

/** Settings for the RPC methods that one {@code match} selects. What is left unset comes from a wider match. */
public final class MethodOptions {
    private @Nullable Priority priority;
    private @Nullable Integer limit;
    private @Nullable Boolean batching;

    /** Creates options with nothing set. */
    public MethodOptions() {}

    /** Sets the priority with which these methods wait for a slot. The default is {@code NORMAL}. */
    @CanIgnoreReturnValue
    public MethodOptions priority(Priority priority) {
        this.priority = requireNonNull(priority, "priority");
        return this;
    }

    /** Returns the priority, if set. */
    public @Nullable Priority priority() {
        return priority;
    }

    /** Caps the slots that these methods hold together, inside the server's own limit. */
    @CanIgnoreReturnValue
    public MethodOptions limit(int limit) {
        if (limit < 1) {
            throw new IllegalArgumentException("limit must be at least 1, but was " + limit);
        }
        this.limit = limit;
        return this;
    }

    /** Returns the cap, if set. */
    public @Nullable Integer limit() {
        return limit;
    }

    /** Switches batching on or off for these methods, whatever the general setting is. */
    @CanIgnoreReturnValue
    public MethodOptions batching(boolean batching) {
        this.batching = batching;
        return this;
    }

    /** Returns the batching switch, if set. */
    public @Nullable Boolean batching() {
        return batching;
    }
}
