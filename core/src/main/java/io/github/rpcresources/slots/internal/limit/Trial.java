package io.github.rpcresources.slots.internal.limit;

import java.util.concurrent.TimeUnit;

/**
 * An experiment that finds out whether a method's calls slow each other down: it runs fewer or more of them at once, and
 * compares their times with those before.
 *
 * <p>More at once is a step towards a server with no limit, so it can lose nothing that stock would serve. Fewer at once may,
 * but it protects important calls meanwhile, and only it can measure a call that does not queue.
 *
 * @param slots the limit while it lasts
 */
record Trial(Kind kind, Round before, int slots, long startNanos) {
    /** Two rounds can be compared if one had this many times the other's calls at once. */
    private static final double CONTRAST = 1.5;

    /** The run times that other methods' queues take to drain. Until then, calls that are no faster prove nothing. */
    private static final int SETTLING_RUNS = 4;

    private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(2);

    enum Kind {
        MORE,
        FEWER,

        /** It follows one that has found the bottleneck, and looks for the baseline. */
        FEWER_STILL
    }

    enum Verdict {
        OPEN,
        BOTTLENECK,
        NO_DIFFERENCE
    }

    boolean isCut() {
        return kind != Kind.MORE;
    }

    /** Returns whether this many calls at once show that a cut has taken effect. */
    boolean isReachedBy(double running) {
        return isCut() && running <= 1.25 * slots + 1;
    }

    /** Returns false for a call that started while a cut was still taking effect. It would only blur the result. */
    boolean counts(Run run) {
        return !isCut() || isReachedBy(run.mostRunning) || run.mostRunning >= CONTRAST * before.mostRunning();
    }

    /** Returns whether a round, complete or not, shows that the cut has made calls faster. */
    boolean isCutThatHelped(Round round) {
        return round.isMuchFasterThan(before)
                && isReachedBy(round.mostRunning())
                && CONTRAST * round.mostRunning() < before.mostRunning();
    }

    /** Calls that cannot wait may pass a cut, so any trial may end with more at once than before. */
    Verdict judge(Round round, long now) {
        boolean more = round.mostRunning() > CONTRAST * before.mostRunning();
        if (isCutThatHelped(round) || (more && before.isMuchFasterThan(round))) {
            return Verdict.BOTTLENECK;
        }
        boolean settled = now - startNanos > SETTLING_RUNS * Math.max(before.meanNanos(), round.meanNanos());
        return settled && (more || isReachedBy(round.mostRunning())) ? Verdict.NO_DIFFERENCE : Verdict.OPEN;
    }

    boolean hasTimedOut(long now) {
        return now - startNanos > TIMEOUT_NANOS + 2 * SETTLING_RUNS * before.meanNanos();
    }
}
