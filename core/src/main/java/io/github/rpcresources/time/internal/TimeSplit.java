package io.github.rpcresources.time.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.time.WaitedFor;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Some call time, divided among its causes so that the shares add up to 1.
 *
 * <p>What was measured comes first: pauses, then CPU, then waits, each cut down to what is left. Samples divide the remainder.
 * A sample of a running thread cannot tell whether that had a core, so {@code core} is what such samples stand for beyond the
 * measured CPU.
 */
public final class TimeSplit {
    /** With fewer, the remainder is {@code other}: one chance look would decide where all of it went. */
    private static final int MIN_SAMPLES = 5;

    /** A smaller share is left over from arithmetic. */
    private static final double ROUNDING = 1e-9;

    private static final int MAX_NAMED = 5;
    private static final double MIN_NAMED_SHARE = 0.01;

    private final Map<Cause, Double> shares = new HashMap<>();
    private final double callNanos;
    private double leftNanos;

    TimeSplit(TimeTotals totals) {
        Measured measured = totals.measured();
        callNanos = (double) measured.callNanos();
        leftNanos = callNanos;
        if (callNanos <= 0) {
            return;
        }
        take(Map.of(Cause.of(TimeKind.GC), (double) measured.gcNanos()));
        double unpausedNanos = leftNanos;
        take(Map.of(Cause.of(TimeKind.CPU), (double) measured.cpuNanos()));
        double cpuNanos = unpausedNanos - leftNanos;
        take(measuredWaits(totals, unpausedNanos / callNanos));
        if (totals.samples() >= MIN_SAMPLES) {
            take(scaledTo(leftNanos, sampledWaits(totals.sampledNanos(), cpuNanos)));
        }
        take(Map.of(Cause.of(TimeKind.OTHER), leftNanos));
    }

    /** A wait's clock runs on through a pause, and through whatever else the call does while an outgoing call is open. */
    private static Map<Cause, Double> measuredWaits(TimeTotals totals, double unpausedShare) {
        Map<Cause, Double> waits = new HashMap<>();
        totals.waitNanos().forEach((cause, nanos) -> waits.put(cause, nanos * unpausedShare));
        waits.merge(Cause.of(TimeKind.EXECUTOR), totals.measured().executorNanos() * unpausedShare, Double::sum);
        reduce(waits, TimeKind.OUTGOING, (double) totals.besideOutgoingNanos());
        return waits;
    }

    /** A thread in native code is sampled as {@code io}, so that has the CPU which the running ones do not explain. */
    private Map<Cause, Double> sampledWaits(Map<Cause, Long> sampledNanos, double cpuNanos) {
        Map<Cause, Double> sampled = new HashMap<>();
        sampledNanos.forEach((cause, nanos) -> sampled.merge(
                cause.kind() == TimeKind.CPU ? Cause.of(TimeKind.CORE) : cause, (double) nanos, Double::sum));
        Map<Cause, Double> waits = scaledTo(leftNanos + cpuNanos, sampled);
        reduce(waits, TimeKind.IO, reduce(waits, TimeKind.CORE, cpuNanos));
        return waits;
    }

    /** Takes an amount off the causes of one kind, and returns what they did not have. */
    @CanIgnoreReturnValue
    private static double reduce(Map<Cause, Double> nanos, TimeKind kind, double amount) {
        double ofKind = nanos.entrySet().stream()
                .filter(entry -> entry.getKey().kind() == kind)
                .mapToDouble(Map.Entry::getValue)
                .sum();
        double kept = amount >= ofKind ? 0 : 1 - amount / ofKind;
        nanos.replaceAll((cause, each) -> cause.kind() == kind ? each * kept : each);
        return Math.max(0, amount - ofKind);
    }

    private static Map<Cause, Double> scaledTo(double total, Map<Cause, Double> nanos) {
        double sum = sum(nanos);
        Map<Cause, Double> scaled = new HashMap<>(nanos);
        scaled.replaceAll((cause, each) -> sum <= 0 ? 0 : each * total / sum);
        return scaled;
    }

    private static double sum(Map<Cause, Double> nanos) {
        return nanos.values().stream().mapToDouble(Double::doubleValue).sum();
    }

    private void take(Map<Cause, Double> nanos) {
        double taken = Math.min(leftNanos, sum(nanos));
        scaledTo(taken / callNanos, nanos).forEach((cause, share) -> {
            if (share > ROUNDING) {
                shares.merge(cause, share, Double::sum);
            }
        });
        leftNanos -= taken;
    }

    /** Returns the share of each kind that has one. It is empty if there was no call time. */
    public Map<TimeKind, Double> byKind() {
        Map<TimeKind, Double> byKind = new EnumMap<>(TimeKind.class);
        shares.forEach((cause, share) -> byKind.merge(cause.kind(), share, Double::sum));
        return Collections.unmodifiableMap(byKind);
    }

    public List<TimeKind> largestFirst() {
        return byKind().entrySet().stream()
                .sorted(Map.Entry.<TimeKind, Double>comparingByValue().reversed())
                .map(Map.Entry::getKey)
                .toList();
    }

    public double queueing() {
        return shares.entrySet().stream()
                .filter(entry -> Cause.isQueueing(entry.getKey().kind()))
                .mapToDouble(Map.Entry::getValue)
                .sum();
    }

    /** Returns the largest waits that have a name, largest first. A lock's holder is the one that held it longest. */
    public List<WaitedFor> named() {
        Map<Cause, WaitedFor> byName = new HashMap<>();
        shares.entrySet().stream()
                .sorted(Map.Entry.<Cause, Double>comparingByValue().reversed())
                .forEach(entry -> {
                    Cause cause = entry.getKey();
                    if (cause.name() != null) {
                        byName.merge(
                                Cause.of(cause.kind(), cause.name()),
                                new WaitedFor(
                                        cause.kind(), Names.clean(cause.name()), cause.holder(), entry.getValue()),
                                TimeSplit::joined);
                    }
                });
        return byName.values().stream()
                .filter(wait -> wait.share() >= MIN_NAMED_SHARE)
                .sorted(Comparator.comparingDouble(WaitedFor::share).reversed())
                .limit(MAX_NAMED)
                .toList();
    }

    private static WaitedFor joined(WaitedFor larger, WaitedFor smaller) {
        String holder = larger.holder() != null ? larger.holder() : smaller.holder();
        return new WaitedFor(larger.kind(), larger.name(), holder, larger.share() + smaller.share());
    }
}
