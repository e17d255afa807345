package io.github.rpcresources.policy.internal;

import io.github.rpcresources.policy.OnCancel;
import io.github.rpcresources.spi.settings.OperationRule;
import io.github.rpcresources.spi.settings.OperationRules;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What one call may take, and what then becomes of its work. A null setting is not set.
 *
 * @param enforced false in a dry run, which only counts the calls that it would have stopped
 */
public record Budget(
        @Nullable Duration timeout,
        @Nullable Duration maxCpu,
        @Nullable OnCancel onCancel,
        boolean enforced) {
    public static final Budget NONE = new Budget(null, null, null, true);

    /** Takes the rules that match one operation. */
    public static <M> Budget of(OperationRules<M> rules, boolean enforced) {
        return new Budget(
                rules.first(OperationRule::timeout),
                rules.first(OperationRule::maxCpu),
                rules.first(OperationRule::onCancel),
                enforced);
    }

    /** Returns whether checkpoints throw once the call has been abandoned, for whatever reason. */
    public boolean stopsAtCheckpoints() {
        return enforced && (onCancel == null ? timeout != null || maxCpu != null : onCancel == OnCancel.CHECKPOINT);
    }
}
