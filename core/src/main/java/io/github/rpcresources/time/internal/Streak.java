package io.github.rpcresources.time.internal;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Whether something has held in most of the latest seconds, which tells lasting trouble from a burst. Its {@link Trend} guards it. */
final class Streak {
    private static final int SECONDS = 10;
    private static final int ENOUGH_SECONDS = 8;

    /** The totals at the end of a streak's first second, and the calls that had been judged before that second. */
    record Start(TimeTotals totals, long judged, long atNanos) {}

    /** A bit for each second, the latest lowest. */
    private int seconds;

    private @Nullable Start start;

    void add(boolean holds, Supplier<Start> here) {
        seconds = (seconds << 1 | (holds ? 1 : 0)) & ((1 << SECONDS) - 1);
        if (seconds == 0) {
            start = null;
        } else if (start == null) {
            start = here.get();
        }
    }

    void clear() {
        seconds = 0;
        start = null;
    }

    /** Returns where it began, or null if it has not lasted. */
    @Nullable
    Start lasting() {
        return Integer.bitCount(seconds) >= ENOUGH_SECONDS ? start : null;
    }
}
