package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.call.internal.MethodStats;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.MethodAccount;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.internal.Budget;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Watches one method for work that nobody waits for, and for calls that go past their budget. */
final class BudgetRules {
    private static final long MIN_WASTE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final double MIN_WASTED_SHARE = 0.2;

    private final MethodStats method;
    private final Supplier<Budget> budget;
    private final EntryLabels labels;
    private final Rate waste;
    private final Rate stopped;
    private final Rate wouldStop;

    BudgetRules(MethodStats method, Supplier<Budget> budget, EntryLabels labels, SlidingWindows windows) {
        this.labels = labels;
        MethodAccount account = method.account();
        this.method = method;
        this.budget = budget;
        this.waste = windows.rate(() -> account == null ? 0 : account.abandonedNanos());
        this.stopped = windows.rate(method::stopped);
        this.wouldStop = windows.rate(method::wouldStop);
    }

    void advise(Consumer<Advice> out) {
        adviseOnWaste(out);
        long stops = stopped.growth();
        if (stops > 0) {
            out.accept(
                    new Advice(
                            method.name(),
                            "In the last minute " + stops + " of its calls were stopped, by a budget or an operator.",
                            "Their clients were told which. If such calls should be served, raise the method's timeout or max-cpu under rpc-resources.methods."));
        }
        long trials = wouldStop.growth();
        if (trials > 0) {
            out.accept(
                    new Advice(
                            method.name(),
                            "In the last minute " + trials
                                    + " of its calls went past its timeout or max-cpu. In this dry run they went on.",
                            "Set rpc-resources.slots.enforce=true to stop them, or raise the budget under rpc-resources.methods."));
        }
    }

    private void adviseOnWaste(Consumer<Advice> out) {
        MethodAccount account = method.account();
        long wasted = waste.growth();
        if (account == null || wasted < MIN_WASTE_NANOS) {
            return;
        }
        double share = Math.min(1, (double) wasted / (double) account.lastMinuteNanos());
        if (share >= MIN_WASTED_SHARE) {
            out.accept(new Advice(
                    method.name(),
                    "In the last minute " + Formats.percent(share) + " of its CPU, "
                            + Formats.number(Ledger.seconds(wasted))
                            + " s, went to calls that had been cancelled or had run out of time.",
                    cureForWaste(),
                    budget.get().stopsAtCheckpoints()
                            ? Map.of()
                            : labels.entry(method.name(), "on-cancel", "checkpoint")));
        }
    }

    private String cureForWaste() {
        Budget inForce = budget.get();
        if (inForce.stopsAtCheckpoints()) {
            return "Call Tasks.checkpoint() in its long loops: the work stops only there.";
        }
        return "Set on-cancel: checkpoint for this method under rpc-resources.methods, and call Tasks.checkpoint() in its long loops."
                + (inForce.enforced() ? "" : " That needs rpc-resources.slots.enforce=true.");
    }
}
