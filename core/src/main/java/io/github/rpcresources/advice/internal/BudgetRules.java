package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.policy.internal.Budget;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.Series;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Names the methods that work on when nobody waits, and those whose calls go past their budget. */
public final class BudgetRules {
    private static final long MIN_WASTE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final double MIN_WASTED_SHARE = 0.2;

    private BudgetRules() {}

    public static List<Advice> advise(Facts facts) {
        Series minute = facts.series().lastMinute();
        List<Advice> advice = new ArrayList<>();
        minute.bySubject(CoreTotals.ABANDONED_CPU).forEach((method, wasted) -> {
            double share = Math.min(1, (double) wasted / (double) minute.get(CoreTotals.METHOD_CPU, method));
            if (wasted >= MIN_WASTE_NANOS && share >= MIN_WASTED_SHARE) {
                Budget budget = Budget.of(
                        facts.settings().rulesFor(method),
                        PoolSettings.of(facts.settings()).enforce());
                advice.add(new Advice(
                        method,
                        "In the last minute " + Formats.percent(share) + " of its CPU, " + Formats.seconds(wasted)
                                + ", went to calls that had been cancelled or had run out of time.",
                        cureForWaste(budget),
                        budget.stopsAtCheckpoints()
                                ? Map.of()
                                : EntryLabels.of(facts.settings()).entry(method, "on-cancel", "checkpoint")));
            }
        });
        minute.bySubject(CoreTotals.STOPPED).forEach((method, calls) -> advice.add(stopped(method, calls)));
        minute.bySubject(CoreTotals.WOULD_STOP).forEach((method, calls) -> advice.add(wouldStop(method, calls)));
        return advice;
    }

    private static String cureForWaste(Budget budget) {
        if (budget.stopsAtCheckpoints()) {
            return "Call Tasks.checkpoint() in its long loops: the work stops only there.";
        }
        return "Set on-cancel: checkpoint for this method under rpc-resources.methods, and call Tasks.checkpoint() in its long loops."
                + (budget.enforced() ? "" : " That needs rpc-resources.slots.enforce=true.");
    }

    private static Advice stopped(String method, long calls) {
        return new Advice(
                        method,
                        "In the last minute " + calls
                                + " of its calls were stopped for running past their timeout or max-cpu.",
                        "Their clients were told which. If such calls should be served, raise the method's timeout or max-cpu under rpc-resources.methods.",
                        Map.of())
                .at(Advice.Level.URGENT);
    }

    private static Advice wouldStop(String method, long calls) {
        return new Advice(
                method,
                "In the last minute " + calls
                        + " of its calls went past its timeout or max-cpu. In this dry run they went on.",
                "Set rpc-resources.slots.enforce=true to stop them, or raise the budget under rpc-resources.methods.",
                Map.of());
    }
}
