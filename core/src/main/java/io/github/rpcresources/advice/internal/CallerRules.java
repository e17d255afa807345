package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.internal.CallerTotals.Sums;
import io.github.rpcresources.cpu.internal.RecentCallers;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.slots.internal.SlotPoolRegistry;
import io.github.rpcresources.spi.Facts;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Names a caller that dominates the server's pool while it is overloaded. */
public final class CallerRules {
    private static final int MIN_CALLS = 100;
    private static final double DOMINANT = 2 / 3.0;

    private record Use(String caller, Sums recent) {}

    private CallerRules() {}

    public static List<Advice> advise(Facts facts, RecentCallers callers) {
        PoolSettings pool = PoolSettings.of(facts.settings());
        Sums all = callers.all();
        long heldBack = pool.enforce()
                ? all.refusedASlot()
                : facts.series().lastMinute().get(CoreTotals.WOULD_BE_HELD_BACK, SlotPoolRegistry.SERVER);
        if (all.calls() < MIN_CALLS || heldBack <= all.calls() / 100) {
            return List.of();
        }
        List<Use> uses = callers.named().entrySet().stream()
                .map(caller -> new Use(caller.getKey(), caller.getValue()))
                .filter(use -> use.recent.calls() > 0 || use.recent.cpuNanos() > 0)
                .toList();
        if (uses.isEmpty()) {
            return pool.fairShare() ? List.of(nobodyIsNamed()) : List.of();
        }
        if (uses.size() == 1 && callers.unnamed().calls() == 0) {
            return List.of();
        }
        return leader(uses, all, Sums::cpuNanos).or(() -> leader(uses, all, Sums::calls)).stream()
                .map(leader -> new Advice(
                        "caller " + leader.caller, finding(leader, all, pool), suggestion(pool), settings(pool)))
                .toList();
    }

    private static Optional<Use> leader(List<Use> uses, Sums all, ToLongFunction<Sums> figure) {
        return uses.stream()
                .max(Comparator.comparingLong(use -> figure.applyAsLong(use.recent)))
                .filter(use -> share(use, all, figure) >= DOMINANT);
    }

    private static double share(Use use, Sums all, ToLongFunction<Sums> figure) {
        return Math.min(1, (double) figure.applyAsLong(use.recent) / (double) Math.max(1, figure.applyAsLong(all)));
    }

    private static String finding(Use leader, Sums all, PoolSettings pool) {
        String cpu = all.cpuNanos() == 0
                ? ""
                : " and used " + Formats.percent(share(leader, all, Sums::cpuNanos)) + " of their CPU";
        String harm = pool.enforce()
                ? " " + Math.max(0, all.refusedASlot() - leader.recent.refusedASlot())
                        + " calls of other callers were refused."
                : "";
        return "The pool was overloaded in the last minute, and " + leader.caller + " made "
                + Formats.percent(share(leader, all, Sums::calls)) + " of the calls" + cpu + "." + harm;
    }

    private static String suggestion(PoolSettings pool) {
        if (!pool.fairShare()) {
            return "Set rpc-resources.slots.fair-share to true, so that the heaviest caller is held back first.";
        }
        return pool.enforce()
                ? "Fair shares hold the heaviest caller back first. To change its share, give it a weight under"
                        + " rpc-resources.callers."
                : "Set rpc-resources.slots.enforce to true. Fair shares will then hold the heaviest caller back first.";
    }

    private static Map<String, String> settings(PoolSettings pool) {
        if (!pool.fairShare()) {
            return Map.of("slots.fair-share", "true");
        }
        return pool.enforce() ? Map.of() : Map.of("slots.enforce", "true");
    }

    private static Advice nobodyIsNamed() {
        return new Advice(
                "rpc-resources.slots.fair-share",
                "The pool was overloaded in the last minute, but no call had a caller's name, so fair shares did"
                        + " nothing.",
                "Check that calls carry the header in rpc-resources.cpu.caller-header, or that the resolver returns"
                        + " names.",
                Map.of());
    }
}
