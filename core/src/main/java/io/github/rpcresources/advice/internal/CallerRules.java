package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.internal.CallerRegistry;
import io.github.rpcresources.cpu.internal.CallerTotals.Reading;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Watches who uses the server's pool while it is overloaded. */
final class CallerRules {
    private static final int MIN_CALLS = 100;
    private static final double DOMINANT = 2 / 3.0;

    private final CallerRegistry callers;
    private final DefaultSlotPool pool;
    private final Rate wouldBeHeldBack;

    private record Use(String caller, Reading recent) {}

    CallerRules(CallerRegistry callers, DefaultSlotPool pool, SlidingWindows windows) {
        this.callers = callers;
        this.pool = pool;
        this.wouldBeHeldBack =
                windows.rate(() -> pool.figures().wouldWait() + pool.figures().wouldReject());
    }

    Optional<Advice> advise() {
        Reading all = callers.totals().lastMinute();
        long heldBack = pool.settings().enforce() ? all.rejected() : wouldBeHeldBack.growth();
        if (all.calls() < MIN_CALLS || heldBack <= all.calls() / 100) {
            return Optional.empty();
        }
        List<Use> uses = callers.named().stream()
                .map(caller -> new Use(caller.name(), caller.totals().lastMinute()))
                .filter(use -> use.recent.calls() > 0 || use.recent.cpuNanos() > 0)
                .toList();
        if (uses.isEmpty()) {
            return pool.settings().fairShare() ? Optional.of(nobodyIsNamed()) : Optional.empty();
        }
        if (uses.size() == 1 && callers.unnamed().totals().lastMinute().calls() == 0) {
            return Optional.empty();
        }
        return leader(uses, all, Reading::cpuNanos)
                .or(() -> leader(uses, all, Reading::calls))
                .map(leader -> new Advice("caller " + leader.caller, finding(leader, all), suggestion(), settings()));
    }

    private static Optional<Use> leader(List<Use> uses, Reading all, ToLongFunction<Reading> figure) {
        return uses.stream()
                .max(Comparator.comparingLong(use -> figure.applyAsLong(use.recent)))
                .filter(use -> share(use, all, figure) >= DOMINANT);
    }

    private static double share(Use use, Reading all, ToLongFunction<Reading> figure) {
        return Math.min(1, (double) figure.applyAsLong(use.recent) / (double) Math.max(1, figure.applyAsLong(all)));
    }

    private String finding(Use leader, Reading all) {
        String cpu = all.cpuNanos() == 0
                ? ""
                : " and used " + Formats.percent(share(leader, all, Reading::cpuNanos)) + " of their CPU";
        String harm = pool.settings().enforce()
                ? " " + Math.max(0, all.rejected() - leader.recent.rejected()) + " calls of other callers were refused."
                : "";
        return "The pool was overloaded in the last minute, and " + leader.caller + " made "
                + Formats.percent(share(leader, all, Reading::calls)) + " of the calls" + cpu + "." + harm;
    }

    private String suggestion() {
        if (!pool.settings().fairShare()) {
            return "Set rpc-resources.slots.fair-share to true, so that the heaviest caller is held back first.";
        }
        return pool.settings().enforce()
                ? "Fair shares hold the heaviest caller back first. To change its share, give it a weight under"
                        + " rpc-resources.callers."
                : "Set rpc-resources.slots.enforce to true. Fair shares will then hold the heaviest caller back first.";
    }

    private Map<String, String> settings() {
        if (!pool.settings().fairShare()) {
            return Map.of("slots.fair-share", "true");
        }
        return pool.settings().enforce() ? Map.of() : Map.of("slots.enforce", "true");
    }

    private static Advice nobodyIsNamed() {
        return new Advice(
                "rpc-resources.slots.fair-share",
                "The pool was overloaded in the last minute, but no call had a caller's name, so fair shares did"
                        + " nothing.",
                "Check that calls carry the header in rpc-resources.cpu.caller-header, or that the resolver returns"
                        + " names.");
    }
}
