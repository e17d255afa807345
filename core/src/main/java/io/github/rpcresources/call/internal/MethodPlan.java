package io.github.rpcresources.call.internal;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.internal.Budget;
import io.github.rpcresources.slots.internal.Workload;
import org.jspecify.annotations.Nullable;

/**
 * How the calls of one method are treated, worked out once.
 *
 * @param priority null if none is set
 * @param workload the method's way into the server's pool, or null if it takes no slot
 * @param untilClosed whether its calls hold their slots until the app closes them
 */
public record MethodPlan(
        MethodStats stats,
        @Nullable Priority priority,
        @Nullable Workload workload,
        boolean batched,
        boolean untilClosed,
        Budget budget) {}
