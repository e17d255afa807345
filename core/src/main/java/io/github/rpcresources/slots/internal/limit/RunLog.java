package io.github.rpcresources.slots.internal.limit;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Hands out a method's timed calls in the order in which they started. In the order in which they end the quick ones come
 * first, so any change of the limit would seem to have made calls faster.
 *
 * <p>Any thread may {@link #add} a run. The rest is guarded by the {@link AdaptiveLimit}.
 */
final class RunLog {
    /** A call that has been overtaken by this much hangs, and is in no queue that the others are in. */
    private static final long STRAGGLER_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Queue<Run> runs = new ConcurrentLinkedQueue<>();
    private final AtomicInteger size = new AtomicInteger();

    /** A full log leaves the run out. */
    void add(Run run) {
        if (size.get() < Round.MAX_CALLS) {
            runs.add(run);
            size.incrementAndGet();
        }
    }

    /** Takes out the next call that has ended, unless one before it still runs. {@code latest} has only just ended. */
    @Nullable
    Run poll(Run latest) {
        for (Run run = runs.peek(); run != null; run = runs.peek()) {
            long nanos = run.nanos;
            if (nanos == Run.RUNNING && latest.startNanos - run.startNanos <= STRAGGLER_NANOS) {
                break;
            }
            runs.remove();
            size.decrementAndGet();
            if (nanos > 0) {
                return run;
            }
        }
        return null;
    }

    /** Returns whether most of the calls that could have taken this long have done so, be they still running. */
    boolean isOverdue(double dueNanos, long now) {
        int due = 0;
        int overdue = 0;
        for (Run run : runs) {
            if (now - run.startNanos > dueNanos) {
                due++;
                overdue += run.nanos == Run.RUNNING || run.nanos > dueNanos ? 1 : 0;
            }
        }
        return 2 * overdue >= Round.MIN_CALLS && 2 * overdue > due;
    }
}
