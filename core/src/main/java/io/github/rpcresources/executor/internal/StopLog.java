package io.github.rpcresources.executor.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.call.internal.CallStoppedException;
import io.github.rpcresources.executor.PriorityExecutor;
import io.github.rpcresources.util.internal.Clocks;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;

/** Logs the tasks that were stopped with their calls. Callers can cause those, so only a few a second get a line. */
final class StopLog {
    private static final Logger LOG = System.getLogger(PriorityExecutor.class.getName());
    private static final long WINDOW_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final int LINES_PER_WINDOW = 20;

    private final Clocks clocks;

    @GuardedBy("this")
    private long windowStartNanos;

    @GuardedBy("this")
    private long stopsInWindow;

    StopLog(Clocks clocks) {
        this.clocks = clocks;
    }

    void note(String group, CallStoppedException stop) {
        long number = count();
        if (number <= LINES_PER_WINDOW) {
            LOG.log(
                    Level.WARNING,
                    "A task of group \"" + group + "\" was stopped at a checkpoint. " + stop.getMessage()
                            + (number < LINES_PER_WINDOW ? "" : ". Further stops are not logged for up to 10 s"));
        }
    }

    private synchronized long count() {
        long now = clocks.nanoTime();
        if (stopsInWindow == 0 || now - windowStartNanos >= WINDOW_NANOS) {
            windowStartNanos = now;
            stopsInWindow = 0;
        }
        return ++stopsInWindow;
    }
}
