package io.github.rpcresources.call.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.policy.internal.Budget;
import io.github.rpcresources.spi.settings.Durations;

/** Who has ended a call. All but the first leave it <em>abandoned</em>, and the last three are <em>stops</em> by the server. */
public enum Ending {
    APP,
    CLIENT,
    TIMEOUT,
    MAX_CPU,
    OPERATOR;

    boolean isStop() {
        return this != APP && this != CLIENT;
    }

    /** Returns the rest of a sentence that begins with the call. */
    public String describe(Budget budget) {
        return switch (this) {
            case APP -> "was closed by the app";
            case CLIENT -> "was cancelled, or ran past its deadline";
            case TIMEOUT -> "ran past its timeout of " + Durations.format(requireNonNull(budget.timeout()));
            case MAX_CPU -> "used up its max-cpu of " + Durations.format(requireNonNull(budget.maxCpu()));
            case OPERATOR -> "was cancelled by an operator";
        };
    }
}
