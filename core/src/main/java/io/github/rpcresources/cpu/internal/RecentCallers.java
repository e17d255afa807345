package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.cpu.internal.CallerTotals.Sums;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What callers asked for and used in the last minute, and which of them is to blame for an overload.
 *
 * <p>Blame goes by demand: what a caller asked for while no slot was free. What it used would mislead, since a flood uses little once
 * it is refused. So would all that it asked for, since the main customer asks for most in the calm before a flood.
 *
 * @param all includes the callers that have been forgotten
 */
public record RecentCallers(Sums all, Sums unnamed, Map<String, Sums> named) {
    private static final int MIN_CALLS = 100;
    private static final double DOMINANT = 2 / 3.0;

    /** Returns whether over 1% of the calls were refused a slot, or in a dry run would have been held back. */
    public boolean isOverloaded() {
        return all.calls() >= MIN_CALLS && turnedAway(all) > all.calls() / 100;
    }

    public boolean hasNames() {
        return named.values().stream().anyMatch(caller -> !caller.isEmpty());
    }

    /** Returns a caller's part of all demand, or null if every call found a slot. */
    public @Nullable Double demandShare(Sums caller) {
        return all.demandNanos() == 0 ? null : Math.min(1, (double) caller.demandNanos() / (double) all.demandNanos());
    }

    /** Returns the caller that floods the server in an overload, unless it is the only one. */
    public Optional<String> heavy() {
        long active =
                named.values().stream().filter(caller -> !caller.isEmpty()).count() + (unnamed.isEmpty() ? 0 : 1);
        if (!isOverloaded() || active < 2 || all.demandNanos() == 0) {
            return Optional.empty();
        }
        return named.entrySet().stream()
                .filter(caller -> floods(caller.getValue()))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    /**
     * The main customer has most of the demand too when a limit is a little too small. So a flood must also be far more than can be
     * served, or far more than the caller's part of the calls.
     */
    private boolean floods(Sums caller) {
        double share = (double) caller.demandNanos() / (double) all.demandNanos();
        boolean isFarPastTheLimit = turnedAway(caller) > caller.calls() / 10;
        boolean isOutOfProportion = share * (double) all.calls() >= 2.0 * (double) caller.calls();
        return share >= DOMINANT && (isFarPastTheLimit || isOutOfProportion);
    }

    private static long turnedAway(Sums sums) {
        return sums.refusedASlot() + sums.heldBackInDryRun();
    }
}
