package io.github.rpcresources.time.internal;

import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.metrics.internal.StripedHistogram;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Compares one operation with its own past, to say whether it has become much slower, and whether its calls stand in a queue.
 *
 * <p>A call is <em>slow</em> if it lasts three times as long as is usual, and 20 ms longer. It is <em>judged</em> when it closes, or as
 * soon as it is found that old, so calls that never end count too. A second is slow if a quarter of the calls judged in it are. One with
 * none is slow if a slow call is still open, and is otherwise passed over. The usual figures are the medians of recent
 * <em>stretches</em>. A stretch that was slow itself teaches nothing, unless that has gone on for so long that it is the new normal.
 *
 * <p>Any thread may count. The monitor guards the rest, and only the sampler and readers take it.
 */
public final class Trend {
    private static final int SLOW_FACTOR = 3;
    private static final long SLOW_MARGIN_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final double SLOW_SHARE = 0.25;

    private static final long STRETCH_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final int STRETCH_CALLS = 20;
    private static final int STRETCHES = 60;
    private static final long NEW_NORMAL_NANOS = TimeUnit.MINUTES.toNanos(15);
    private static final long MINUTE_NANOS = TimeUnit.MINUTES.toNanos(1);

    /**
     * How an operation's calls went while it was well.
     *
     * @param nanos the 90th percentile of their durations, or their mean time if that is more. The mean includes open calls, without
     *     which long polls would seem short until the first of them had ended
     */
    public record Usual(double nanos, double callsPerSecond) {}

    /**
     * Trouble that has lasted.
     *
     * @param totals those of the trouble alone, or of the last minute if it is older
     * @param calls how many calls have been judged since it began
     */
    public record Spell(TimeTotals totals, long calls, double seconds) {}

    /** The counters at one moment. */
    private record Reading(long atNanos, long judged, long slow, long callNanos) {
        boolean isSlowSince(Reading earlier) {
            return slow > earlier.slow && slow - earlier.slow >= SLOW_SHARE * (judged - earlier.judged);
        }
    }

    private final StripedHistogram.Intervals durations;
    private final Supplier<TimeTotals> totals;
    private final LongSupplier closed;
    private final LongSupplier callNanos;
    private final LongAdder slowCalls = new LongAdder();
    private final LongAdder slowAndOpen = new LongAdder();
    private volatile long slowAboveNanos = Long.MAX_VALUE;

    private final Deque<Usual> stretches = new ArrayDeque<>(0);
    private final Streak slow = new Streak();
    private final Streak queued = new Streak();
    private @Nullable Usual usual;
    private @Nullable Reading firstSlowStretch;
    private long judgedAtNanos;
    private long queuedNanos;
    private @Nullable Reading second;
    private @Nullable Reading stretch;

    Trend(
            StripedHistogram.Intervals durations,
            Supplier<TimeTotals> totals,
            LongSupplier closed,
            LongSupplier callNanos) {
        this.durations = durations;
        this.totals = totals;
        this.closed = closed;
        this.callNanos = callNanos;
    }

    /** Returns whether an open call of this age is slow. Do not ask again for one that was. */
    boolean countIfSlow(long ageNanos) {
        boolean isSlow = ageNanos > slowAboveNanos;
        if (isSlow) {
            slowCalls.increment();
            slowAndOpen.increment();
        }
        return isSlow;
    }

    void slowCallStopped() {
        slowAndOpen.decrement();
    }

    /** Not for a call that was found slow before. */
    void countClosed(long nanos) {
        if (nanos > slowAboveNanos) {
            slowCalls.increment();
        }
    }

    /** The sampler has found most of the open calls in a queue, in a round that stands for this long. */
    public synchronized void noteQueue(long nanos) {
        queuedNanos += nanos;
    }

    /** Call it about once a second, after the open calls have been posted. */
    public synchronized void endSecond(long now) {
        long stuck = slowAndOpen.sum();
        var reading = new Reading(now, closed.getAsLong() + stuck, slowCalls.sum(), callNanos.getAsLong());
        if (second != null) {
            long judgedBefore = second.judged;
            Supplier<Streak.Start> start = () -> new Streak.Start(totals.get(), judgedBefore, now);
            queued.add(2 * queuedNanos > now - second.atNanos, start);
            if (reading.judged > judgedBefore || stuck > 0) {
                slow.add(reading.judged <= judgedBefore || reading.isSlowSince(second), start);
                judgedAtNanos = now;
            } else if (now - judgedAtNanos > MINUTE_NANOS) {
                slow.clear();
            }
        }
        queuedNanos = 0;
        second = reading;
        if (stretch == null || reading.callNanos == stretch.callNanos) { // A stretch begins with a call.
            stretch = reading;
        } else if (now - stretch.atNanos >= STRETCH_NANOS && reading.judged - stretch.judged >= STRETCH_CALLS) {
            learn(stretch, reading);
            stretch = reading;
        }
    }

    private void learn(Reading from, Reading to) {
        Double p90 = durations.next().p90();
        boolean wasSlow = to.isSlowSince(from);
        firstSlowStretch = wasSlow ? requireNonNullElse(firstSlowStretch, to) : null;
        if (p90 == null || (firstSlowStretch != null && to.atNanos - firstSlowStretch.atNanos < NEW_NORMAL_NANOS)) {
            return;
        }
        firstSlowStretch = null;
        if (wasSlow) {
            stretches.clear();
        } else if (stretches.size() == STRETCHES) {
            stretches.removeFirst();
        }
        double calls = (double) (to.judged - from.judged);
        stretches.addLast(new Usual(
                Math.max(p90, (to.callNanos - from.callNanos) / calls), calls * 1e9 / (to.atNanos - from.atNanos)));
        usual = new Usual(median(Usual::nanos), median(Usual::callsPerSecond));
        slowAboveNanos = (long) Math.max(SLOW_FACTOR * usual.nanos, usual.nanos + SLOW_MARGIN_NANOS);
    }

    /** Of two it takes the lower, since the first stretch after a start is slow. */
    private double median(ToDoubleFunction<Usual> figure) {
        return stretches.stream().mapToDouble(figure).sorted().toArray()[(stretches.size() - 1) / 2];
    }

    /** Returns null until there have been calls enough. */
    public synchronized @Nullable Usual usual() {
        return usual;
    }

    /** Returns null unless most of the latest seconds were slow. */
    public synchronized @Nullable Spell slowSpell(TimeTotals lastMinute, long now) {
        return spellOf(slow, lastMinute, now);
    }

    /** Returns null unless a queue stood for most of the latest seconds. */
    public synchronized @Nullable Spell queuedSpell(TimeTotals lastMinute, long now) {
        return spellOf(queued, lastMinute, now);
    }

    private @Nullable Spell spellOf(Streak streak, TimeTotals lastMinute, long now) {
        Streak.Start start = streak.lasting();
        if (start == null || second == null) {
            return null;
        }
        TimeTotals since = totals.get().minus(start.totals());
        long nanos = now - start.atNanos();
        return new Spell(nanos < MINUTE_NANOS ? since : lastMinute, second.judged - start.judged(), nanos / 1e9);
    }
}
