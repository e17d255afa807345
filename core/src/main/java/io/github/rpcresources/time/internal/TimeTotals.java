package io.github.rpcresources.time.internal;

import io.github.rpcresources.spi.Failure;
import java.util.HashMap;
import java.util.Map;

/**
 * An {@link OperationTime}'s counters at one moment, or what they grew by between two.
 *
 * @param closed the calls that have closed, refused ones apart
 * @param waitNanos the measured waits that have a name
 * @param sampledNanos the time that the samples of each cause stand for
 * @param besideOutgoingNanos the part of that in which an outgoing call was open too
 */
public record TimeTotals(
        long closed,
        Map<Failure, Long> failures,
        Measured measured,
        Map<Cause, Long> waitNanos,
        long samples,
        Map<Cause, Long> sampledNanos,
        long besideOutgoingNanos) {
    public static final TimeTotals NONE = new TimeTotals(0, Map.of(), Measured.NONE, Map.of(), 0, Map.of(), 0);

    public TimeTotals minus(TimeTotals earlier) {
        return new TimeTotals(
                Math.max(0, closed - earlier.closed),
                growth(failures, earlier.failures),
                measured.minus(earlier.measured),
                growth(waitNanos, earlier.waitNanos),
                samples - earlier.samples,
                growth(sampledNanos, earlier.sampledNanos),
                besideOutgoingNanos - earlier.besideOutgoingNanos);
    }

    private static <K> Map<K, Long> growth(Map<K, Long> now, Map<K, Long> earlier) {
        Map<K, Long> grown = new HashMap<>();
        now.forEach((key, total) -> grown.put(key, total - earlier.getOrDefault(key, 0L)));
        grown.values().removeIf(amount -> amount <= 0);
        return grown;
    }

    private static long sum(Map<?, Long> amounts) {
        return amounts.values().stream().mapToLong(Long::longValue).sum();
    }

    public long callNanos() {
        return measured.callNanos();
    }

    public long failed() {
        return sum(failures);
    }

    /** Returns the failures that say that the server is unwell. */
    public Map<Failure, Long> faults() {
        Map<Failure, Long> faults = new HashMap<>(failures);
        faults.keySet().removeIf(failure -> failure.blame() == Failure.Blame.CLIENT);
        return faults;
    }

    public long faulted() {
        return sum(faults());
    }

    public TimeSplit split() {
        return new TimeSplit(this);
    }
}
