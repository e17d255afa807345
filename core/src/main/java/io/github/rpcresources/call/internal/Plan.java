package io.github.rpcresources.call.internal;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.internal.Budget;
import io.github.rpcresources.slots.internal.Workload;
import io.github.rpcresources.spi.Operation;
import org.jspecify.annotations.Nullable;

/**
 * How the calls of one operation are treated, worked out once from the settings.
 *
 * @param priority null if none is set
 * @param workload the operation's way into the server's pool, or null if it takes no slot
 * @param untilClosed whether its calls hold their slots until the app closes them
 * @param budget null if none is set
 */
public record Plan(
        OperationStats stats,
        @Nullable Priority priority,
        @Nullable Workload workload,
        boolean batched,
        boolean untilClosed,
        @Nullable Budget budget)
        implements Operation {
    @Override
    public String name() {
        return stats.name();
    }
}
