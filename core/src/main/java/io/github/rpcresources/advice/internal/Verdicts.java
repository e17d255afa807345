package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.advice.Verdict;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.Series;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Judges the last minute as a whole. It says that all is well only if there is enough to go by. */
public final class Verdicts {
    private static final int ENOUGH_CALLS = 100;

    /** The last minute starts at a reading, so it is a little shorter. */
    private static final long ENOUGH_NANOS = TimeUnit.SECONDS.toNanos(55);

    private Verdicts() {}

    /** Takes the findings worst first. */
    public static Verdict of(Facts facts, List<Advice> findings, List<CallReport> reports) {
        if (!findings.isEmpty() && findings.get(0).level() != Advice.Level.NOTICE) {
            Advice first = findings.get(0);
            return new Verdict(Verdict.Level.ATTENTION, first.subject() + ": " + first.finding());
        }
        Series minute = facts.series().lastMinute();
        long refused =
                CoreTotals.REFUSED.values().stream().mapToLong(minute::sum).sum();
        if (refused > 0) {
            return new Verdict(
                    Verdict.Level.ATTENTION,
                    refused + " of " + minute.sum(CoreTotals.ARRIVALS) + " arrivals were refused in the last minute.");
        }
        return doubt(facts, minute, reports)
                .map(text -> new Verdict(Verdict.Level.UNCLEAR, text))
                .orElse(new Verdict(Verdict.Level.GOOD, "Nothing in the last minute needs attention."));
    }

    private static Optional<String> doubt(Facts facts, Series minute, List<CallReport> reports) {
        long waiting =
                facts.pools().stream().mapToLong(SlotPoolSnapshot::waiting).sum();
        if (waiting > 0) {
            return Optional.of("No advice, but " + waiting + " now wait for a slot.");
        }
        for (CallReport report : reports) {
            if (report.isSlower()) {
                return Optional.of("No advice, but " + report.name() + " is taking much longer than it used to.");
            }
            if (report.queues()) {
                return Optional.of(
                        "No advice, but in the last minute " + report.name() + " spent most of its time queueing.");
            }
        }
        if (minute.nanos(CoreTotals.ARRIVALS) < ENOUGH_NANOS) {
            return Optional.of("No advice yet. The server started under a minute ago, which is too soon to tell.");
        }
        long calls = reports.stream()
                .filter(CallReport::traffic)
                .mapToLong(report -> report.minute().closed())
                .sum();
        return calls < ENOUGH_CALLS
                ? Optional.of("No advice, but " + calls + " calls in the last minute are too few to tell.")
                : Optional.empty();
    }
}
