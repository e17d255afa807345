package io.github.rpcresources.slots.internal.limit;

import io.github.rpcresources.policy.Priority;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** One measurement of a method, from calls that started one after another: how long they took, and how many ran at once. */
final class Round {
    static final int MIN_CALLS = 8;
    static final int MAX_CALLS = 128;

    /** Calls are much faster if they take less than this share of the time. */
    static final double MUCH_FASTER = 0.75;

    /** A round has enough calls once the standard error of their mean is this share of it. */
    private static final double PRECISION = 0.1;

    /** Or once it has lasted this long. */
    private static final long MAX_NANOS = TimeUnit.SECONDS.toNanos(1);

    private long startNanos;
    private int calls;
    private double nanos;
    private double squaredNanos;
    private double cpuNanos;
    private double running;
    private double mostRunning;
    private Priority lowestPriority = Priority.CRITICAL;

    void add(Run run, long now) {
        if (calls++ == 0) {
            startNanos = now;
        }
        double runNanos = (double) run.nanos;
        nanos += runNanos;
        squaredNanos += runNanos * runNanos;
        cpuNanos += (double) run.cpuNanos;
        running += run.running;
        mostRunning += run.mostRunning;
        lowestPriority = run.priority.compareTo(lowestPriority) > 0 ? run.priority : lowestPriority;
    }

    boolean isComplete(long now) {
        return calls >= MIN_CALLS
                && (calls >= MAX_CALLS || errorNanos() <= PRECISION * meanNanos() || now - startNanos > MAX_NANOS);
    }

    int calls() {
        return calls;
    }

    double meanNanos() {
        return nanos / calls;
    }

    double cpuNanos() {
        return cpuNanos / calls;
    }

    /** Returns how many of the method's calls ran as one of these started. */
    double running() {
        return running / calls;
    }

    /** Like {@link #running}, but it counts those that came later too. On a CPU, they slow a call just as much. */
    double mostRunning() {
        return mostRunning / calls;
    }

    /** Returns the calls that are served in a nanosecond, by Little's law. */
    double rate() {
        return running / nanos;
    }

    Priority lowestPriority() {
        return lowestPriority;
    }

    /** Returns whether the calls took longer than this, by more than chance explains. */
    boolean isSlowerThan(double otherNanos) {
        return meanNanos() - 2 * errorNanos() > otherNanos;
    }

    boolean isFasterThan(double otherNanos) {
        return meanNanos() + 2 * errorNanos() < otherNanos;
    }

    boolean isMuchFasterThan(Round other) {
        return calls >= MIN_CALLS
                && meanNanos() < MUCH_FASTER * other.meanNanos()
                && meanNanos() + 2 * Math.hypot(errorNanos(), other.errorNanos()) < other.meanNanos();
    }

    /** Returns the standard error of the mean. */
    private double errorNanos() {
        return Math.sqrt(Math.max(0, squaredNanos / calls - meanNanos() * meanNanos()) / (calls - 1));
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%d calls took %.1f ms, %.1f at once", calls, meanNanos() / 1e6, running());
    }
}
