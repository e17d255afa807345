package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.call.internal.MethodStats;
import io.github.rpcresources.cpu.internal.MethodAccount;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Watches one limited method for work that walks past its limit: on open streams, or on other threads. */
final class SlotUseRules {
    private static final Map<String, String> PACING = Map.of("slots.pace-streams", "true");
    private static final int MIN_EVENTS = 20;
    private static final double MIN_SHARE_OF_CALLS = 0.05;
    private static final double DOMINANT_SHARE_OF_CORES = 0.5;

    private final MethodStats method;
    private final BooleanSupplier limited;
    private final DefaultSlotPool pool;
    private final EntryLabels labels;
    private final Rate calls;
    private final Rate outlivedSlot;
    private final Rate ranPastLimit;

    SlotUseRules(
            MethodStats method,
            BooleanSupplier limited,
            DefaultSlotPool pool,
            EntryLabels labels,
            SlidingWindows windows) {
        this.labels = labels;
        this.method = method;
        this.limited = limited;
        this.pool = pool;
        this.calls = windows.rate(method::calls);
        this.outlivedSlot = windows.rate(method::outlivedSlot);
        this.ranPastLimit = windows.rate(method::ranPastLimit);
    }

    Optional<Advice> advise(double availableCores, Headroom cpu) {
        if (!limited.getAsBoolean()) {
            return Optional.empty();
        }
        long outlived = outlivedSlot.growth();
        if (outlived >= MIN_EVENTS && (double) outlived >= MIN_SHARE_OF_CALLS * (double) calls.growth()) {
            return advice(
                    "In the last minute the handlers of " + outlived + " calls seem to have worked on after their"
                            + " slots had gone back, so no limit holds that work back.",
                    "If they work on other threads, set slot: until-closed for this method under"
                            + " rpc-resources.methods. rpc-resources.slots.abandon-after then bounds how long a"
                            + " cancelled call keeps its slot. Leave subscriptions and long polls as they are: they"
                            + " only wait.",
                    labels.entry(method.name(), "slot", "until-closed"));
        }
        return pool.settings().paceStreams() ? Optional.empty() : unpaced(availableCores, cpu);
    }

    private Optional<Advice> unpaced(double availableCores, Headroom cpu) {
        String suggestion = "Set rpc-resources.slots.pace-streams=true, so that messages wait for a slot as calls do.";
        long past = ranPastLimit.growth();
        if (past >= MIN_EVENTS) {
            return advice(
                    "In the last minute its open streams ran " + past + " times while no slot was free.",
                    suggestion,
                    PACING);
        }
        MethodAccount account = method.account();
        boolean dominates = cpu == Headroom.NONE
                && method.takesAStream()
                && account != null
                && account.cores() >= DOMINANT_SHARE_OF_CORES * availableCores;
        return dominates
                ? advice(
                        "The CPU is saturated, mostly by its open streams, which no limit holds back.",
                        suggestion,
                        PACING)
                : Optional.empty();
    }

    private Optional<Advice> advice(String finding, String suggestion, Map<String, String> settings) {
        return Optional.of(new Advice(method.name(), finding, suggestion, settings));
    }
}
