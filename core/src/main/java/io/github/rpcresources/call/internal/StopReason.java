package io.github.rpcresources.call.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.policy.internal.Budget;
import io.github.rpcresources.util.internal.Durations;

/** Why the server has ended a call that neither its client nor its handler had. */
public enum StopReason {
    TIMEOUT,
    MAX_CPU,
    OPERATOR;

    /** Returns the rest of a sentence that begins with the call. */
    public String describe(Budget budget) {
        return switch (this) {
            case TIMEOUT -> "ran past its timeout of " + Durations.format(requireNonNull(budget.timeout()));
            case MAX_CPU -> "used up its max-cpu of " + Durations.format(requireNonNull(budget.maxCpu()));
            case OPERATOR -> "was cancelled by an operator";
        };
    }
}
