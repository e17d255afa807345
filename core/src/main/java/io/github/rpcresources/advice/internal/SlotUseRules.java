package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.Series;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.util.internal.BoundedRegistry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Names the limited methods whose work walks past the limit: on open streams, or on other threads. */
public final class SlotUseRules {
    private static final int MIN_EVENTS = 20;
    private static final double MIN_SHARE_OF_CALLS = 0.05;
    private static final double DOMINANT_SHARE_OF_CORES = 0.5;

    private SlotUseRules() {}

    public static List<Advice> advise(Facts facts) {
        Series minute = facts.series().lastMinute();
        SpareCpu cpu = SpareCpu.of(facts);
        return Stream.of(CoreTotals.OUTLIVED_SLOT, CoreTotals.RAN_PAST_LIMIT, CoreTotals.CLIENT_STREAM_CPU)
                .flatMap(total -> minute.bySubject(total).keySet().stream())
                .distinct()
                .filter(method -> isLimitedAsUsual(method, facts.settings()))
                .flatMap(method ->
                        outlived(method, minute, facts).or(() -> unpaced(method, minute, facts, cpu)).stream())
                .toList();
    }

    /** Returns whether a limit is meant to hold the method's calls back, and they hold slots in the usual way. */
    private static boolean isLimitedAsUsual(String method, Settings settings) {
        SlotMode slot = settings.rulesFor(method).slot();
        return !method.equals(BoundedRegistry.OTHER)
                && slot != SlotMode.NONE
                && slot != SlotMode.UNTIL_CLOSED
                && (settings.limitsSlots() || settings.rulesFor(method).hasLimit());
    }

    private static Optional<Advice> outlived(String method, Series minute, Facts facts) {
        long calls = minute.get(CoreTotals.OUTLIVED_SLOT, method);
        if (calls < MIN_EVENTS || (double) calls < MIN_SHARE_OF_CALLS * (double) minute.get(CoreTotals.CALLS, method)) {
            return Optional.empty();
        }
        return Optional.of(new Advice(
                method,
                "In the last minute the handlers of " + calls + " calls seem to have worked on after their"
                        + " slots had gone back, so no limit holds that work back.",
                "If they work on other threads, set slot: until-closed for this method under"
                        + " rpc-resources.methods. rpc-resources.slots.abandon-after then bounds how long a"
                        + " cancelled call keeps its slot. Leave subscriptions and long polls as they are: they"
                        + " only wait.",
                EntryLabels.of(facts.settings()).entry(method, "slot", "until-closed")));
    }

    private static Optional<Advice> unpaced(String method, Series minute, Facts facts, SpareCpu cpu) {
        if (PoolSettings.of(facts.settings()).paceStreams()) {
            return Optional.empty();
        }
        long past = minute.get(CoreTotals.RAN_PAST_LIMIT, method);
        if (past >= MIN_EVENTS) {
            return pace(method, "In the last minute its open streams ran " + past + " times while no slot was free.");
        }
        double cores = minute.get(CoreTotals.CLIENT_STREAM_CPU, method)
                / 1e9
                / minute.secondsForRate(CoreTotals.CLIENT_STREAM_CPU);
        return cpu == SpareCpu.NONE
                        && cores >= DOMINANT_SHARE_OF_CORES * facts.cpu().availableCores()
                ? pace(method, "The CPU is saturated, mostly by its open streams, which no limit holds back.")
                : Optional.empty();
    }

    private static Optional<Advice> pace(String method, String finding) {
        return Optional.of(new Advice(
                method,
                finding,
                "Set rpc-resources.slots.pace-streams=true, so that messages wait for a slot as calls do.",
                Map.of("slots.pace-streams", "true")));
    }
}
