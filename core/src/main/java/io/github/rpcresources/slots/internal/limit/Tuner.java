package io.github.rpcresources.slots.internal.limit;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.internal.limit.Trial.Kind;
import io.github.rpcresources.slots.internal.limit.Trial.Verdict;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Sizes one method's limit. The package's documentation has the algorithm and its words.
 *
 * <p>It is written under the lock of the {@link AdaptiveLimit}. What an arriving call reads is volatile.
 */
final class Tuner {
    /** The limit is at least this many times the useful slots, so that a bottleneck never idles. */
    private static final double HEADROOM = 2;

    /** The slots on top of that at a proven bottleneck. Otherwise there are {@link Allowance#MARGIN}. */
    private static final int PROVEN_MARGIN = 2;

    /** Calls are slowed if they take this many times the baseline. */
    private static final double SLOWED = 1.5;

    /** The share of their spare time that calls may spend queueing at the bottleneck. */
    private static final double OWN_TOLERANCE = 0.5;

    /** The same for the spare time of more important calls. */
    private static final double OTHERS_TOLERANCE = 0.25;

    /** Shorter times vary with the scheduler more than with any queue. */
    static final long MIN_BASELINE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** How long a refusal is remembered, the least time between routine cuts, and how long a proof outlasts slow calls. */
    private static final long RETRIAL_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Cuts that are only a routine check take one part in this many of the time at most. */
    private static final int TIME_PER_CUT = 8;

    /** A limit is tried again at once if the calls served fall below this share of those at the last trial. */
    private static final double LOST_THROUGHPUT = 0.6;

    /** Beside other busy threads, a call that only computes may take this many times its CPU even if it runs alone. */
    private static final int STARVED_SLOWDOWN = 6;

    private final AdaptiveLimit pool;
    private final Allowance allowance;
    private final RunLog log;
    private final RecentCalls recent = new RecentCalls();
    private final FloodWatch flood = new FloodWatch();

    private volatile int limit = Allowance.MARGIN;
    private volatile int knee = Integer.MAX_VALUE;
    private volatile @Nullable Trial trial;
    private volatile boolean proven;
    private volatile boolean computes;
    private volatile boolean guarding;

    private Round round = new Round();
    private long roundSinceNanos;
    private boolean wasSlowed;
    private long slowedAtNanos;
    private Priority lowestPriority = Priority.CRITICAL;
    private double baselineNanos;

    /**
     * Whether the baseline has been seen only while the CPU was saturated, and so may be mostly a wait for a core. It counts only
     * with fair shares, which hold across methods just under the {@link CoreLimit}. A wrong guess costs some throughput.
     */
    private boolean baselineIsStarved;

    private double toleranceNanos;
    private boolean losing;
    private long refusedAtNanos;
    private long nextCutNanos;
    private double triedRate;

    Tuner(AdaptiveLimit pool, Allowance allowance, RunLog log, long now) {
        this.pool = pool;
        this.allowance = allowance;
        this.log = log;
        this.roundSinceNanos = now;
        this.nextCutNanos = now;
    }

    /** Notes a call that starts before any has ended. It may be long before one does. */
    void noteFirst(Run run) {
        lowestPriority = run.priority.compareTo(lowestPriority) > 0 ? run.priority : lowestPriority;
        pool.stakes.noteCall(run.priority, spareOf(run), run.startNanos);
    }

    void noteRefusal(long now) {
        losing = true;
        refusedAtNanos = now;
    }

    /**
     * Learns from a call that has ended.
     *
     * @param roomyNanos for how long the method has not been full
     * @return the round that this has completed, if that found the method calm
     */
    @Nullable
    Round learn(Run run, long roomyNanos, long now) {
        recent.add(run, spareOf(run));
        pool.stakes.noteCall(run.priority, spareOf(run), now);
        pool.stakes.noteEnd(
                run, run.nanos >= MIN_BASELINE_NANOS, baselineNanos > 0 && run.nanos > HEADROOM * baselineNanos);
        Trial current = trial;
        for (Run next = log.poll(run); next != null; next = log.poll(run)) {
            if (current == null || current.counts(next)) {
                round.add(next, now);
            }
        }
        Round done = round;
        boolean calm = false;
        if (done.isComplete(now) || (current != null && current.isCutThatHelped(done))) {
            round = new Round();
            boolean full = roomyNanos <= now - roundSinceNanos + done.meanNanos();
            conclude(done, full, now);
            roundSinceNanos = now;
            calm = !full && trial == null;
        }
        lookForFlood(now);
        follow(now);
        return calm ? done : null;
    }

    private double spareOf(Run run) {
        return pool.spareNanos(run.deadlineNanos, baselineNanos);
    }

    /** Keeps the limit up with the latest calls. Only at a proven bottleneck does it also follow them down, and then not far without a trial. */
    private void follow(long now) {
        losing &= now - refusedAtNanos < RETRIAL_NANOS;
        // Calls that queue for the CPU also delay the event loop, so that others wait unread, where no limit sees them.
        toleranceNanos = losing || flood.isSuspect() || computes
                ? 0
                : Math.min(OWN_TOLERANCE * recent.spareNanos(), othersToleranceNanos(now));
        double useful = useful(recent.running(), recent.nanos());
        boolean yields = proven || (baselineNanos > 0 && recent.nanos() > tooSlowNanos());
        knee = yields && !isHeldByCores() ? (int) Math.round(useful) + 1 : Integer.MAX_VALUE;
        if (trial == null && (proven || (slotsFor(useful) > limit && !flood.awaitsTrial()))) {
            limit = slotsFor(Math.max(useful, proven ? LOST_THROUGHPUT * triedRate * baselineNanos / 2 : 0));
        }
    }

    private void conclude(Round done, boolean full, long now) {
        boolean muchFaster = done.isFasterThan(Round.MUCH_FASTER * baselineNanos)
                && MIN_BASELINE_NANOS < Round.MUCH_FASTER * baselineNanos;
        if (baselineNanos == 0 || done.isFasterThan(baselineNanos)) {
            adopt(done.meanNanos());
        }
        lowestPriority = done.lowestPriority();
        boolean slowed = done.isSlowerThan(SLOWED * baselineNanos);
        slowed |= flood.awaitsTrial();

        Trial current = trial;
        if (current != null) {
            judge(current, done, muchFaster, now);
        } else if (slowed && wasSlowed && !isHeldByCores()) {
            // The first slowed round mixes calls from before a change with those after it, and is no basis for a trial.
            considerTrial(done, full, now);
        }
        wasSlowed = slowed;
        if (slowed || trial != null) {
            slowedAtNanos = now;
        } else if (now - slowedAtNanos > RETRIAL_NANOS) {
            proven = false;
        }

        if (!full) {
            flood.noteCalm(done, now - roundSinceNanos);
            if (trial == null && !proven && !done.isSlowerThan(tooSlowNanos())) {
                limit = slotsFor(useful(done.running(), done.meanNanos()));
            }
        }
        baselineIsStarved &= slowed || pool.cores.isSaturated();
        int slowdown = computes || baselineIsStarved ? STARVED_SLOWDOWN : 2;
        boolean nowComputes = slowdown * done.cpuNanos() >= baselineNanos;
        if (computes != nowComputes) {
            computes = nowComputes;
            pool.cores.include(allowance, computes);
        }
    }

    private void considerTrial(Round done, boolean full, long now) {
        int slots = slotsFor(useful(done.running(), done.meanNanos()));
        if (proven) {
            boolean due = now - nextCutNanos >= 0 && (losing || guarding);
            if (full && (due || done.rate() < LOST_THROUGHPUT * triedRate)) {
                begin(Kind.FEWER, done, now);
            }
        } else if (pool.stakes.anySlowedAbove(lowestPriority, now) || flood.isSuspect()) {
            if (full || done.running() > slots) {
                begin(Kind.FEWER, done, now);
            }
        } else if (full && 2 * done.running() >= Allowance.MARGIN) {
            begin(Kind.MORE, done, now);
        }
    }

    private void begin(Kind kind, Round before, long now) {
        if (!pool.isEnforced()) {
            // A dry run holds nothing back, so it can try nothing.
            proven = true;
        } else if (before.running() >= 2) {
            double slots = kind == Kind.MORE
                    ? Math.max(limit, 2 * before.mostRunning())
                    : Math.max(useful(before.running(), before.meanNanos()) / 2, before.running() / 4);
            Trial next = new Trial(kind, before, (int) Math.max(1, slots), now);
            allowance.watch();
            pool.countCuts(next.isCut() ? 1 : 0);
            trial = next;
            limit = next.slots();
            triedRate = before.rate();
            explain(next.isCut() ? "tries fewer at once" : "tries more at once", before);
        }
    }

    private void judge(Trial current, Round done, boolean muchFaster, long now) {
        Verdict verdict = current.judge(done, now);
        if (verdict == Verdict.OPEN) {
            return;
        }
        Round before = current.before();
        boolean mayStillQueue = muchFaster
                || (guarding && current.slots() > Round.MUCH_FASTER * useful(before.running(), before.meanNanos()));
        end(current, now);
        recent.returnTo(before);
        proven = verdict == Verdict.BOTTLENECK || current.kind() == Kind.FEWER_STILL;
        if (verdict == Verdict.NO_DIFFERENCE) {
            adopt(done.meanNanos());
        }
        explain(verdict == Verdict.BOTTLENECK ? "has a bottleneck" : "is no faster with fewer at once", done);
        boolean usedItsSlots = done.running() >= Round.MUCH_FASTER * current.slots();
        if (mayStillQueue && usedItsSlots && current.isCutThatHelped(done)) {
            begin(Kind.FEWER_STILL, done, now);
        }
    }

    private void end(Trial current, long now) {
        trial = null;
        flood.noteTrial();
        pool.countCuts(current.isCut() ? -1 : 0);
        nextCutNanos =
                now + (current.isCut() ? Math.max(RETRIAL_NANOS, TIME_PER_CUT * (now - current.startNanos())) : 0);
        limit = (int)
                Math.max(Math.max(limit, Allowance.MARGIN), current.before().running());
    }

    /**
     * Learns that time has passed, in which perhaps no call has ended.
     *
     * @param heldBack the calls that have found the method full since this was last called
     * @param eased whether it has not been full for a while
     * @return whether it needs to hear of time again
     */
    boolean onTime(int heldBack, boolean eased, long now) {
        Trial current = trial;
        if (current != null && eased && current.isCut()) {
            end(current, now);
        } else if (current != null && current.hasTimedOut(now)) {
            // Calls have not piled up, so their time is the new normal.
            end(current, now);
            adopt(Math.max(baselineNanos, recent.nanos()));
            explain("gives up its trial", current.before());
        }
        flood.countHeldBack(heldBack, now);
        lookForFlood(now);
        if (eased && trial == null) {
            proven = false;
            flood.reset();
            // The last calls of this flood must not count towards the first trial of the next.
            round = new Round();
            wasSlowed = false;
            return false;
        }
        return true;
    }

    private void lookForFlood(long now) {
        guarding = pool.stakes.anyWaitsAbove(lowestPriority, now);
        if (!allowance.isWatched() || recent.isEmpty()) {
            return;
        }
        if (pool.stakes.anySlowedAbove(lowestPriority, now)) {
            flood.bearOut();
        }
        if (flood.isSuspect() && !proven && trial == null && !isHeldByCores()) {
            flood.review(pool.stakes.anyUnharmedAbove(lowestPriority, flood.suspectedAtNanos(), now), now);
        }
        if (!guarding || flood.isSuspect() || flood.isCleared()) {
            return;
        }
        // A flood of the CPU may starve the event loop, and so never be seen as a surge.
        if ((!flood.isTried() && fillsTheCores()) || (flood.isSurge() && isSlowingDown(now))) {
            flood.suspect(now);
            explain("suspects a flood", allowance.running() + " calls run");
        }
    }

    private boolean isSlowingDown(long now) {
        double usualNanos = baselineNanos > 0 ? Math.max(flood.usualNanos(), baselineNanos) : recent.nanos();
        return isCutting() || recent.nanos() > SLOWED * usualNanos || log.isOverdue(HEADROOM * usualNanos, now);
    }

    private void adopt(double nanos) {
        baselineNanos = Math.max((double) MIN_BASELINE_NANOS, nanos);
        baselineIsStarved = pool.cores.isSaturated() && pool.stakes.isSharedFairly();
    }

    /** Returns the slots that would serve as many calls, if none of them queued. */
    private double useful(double running, double nanos) {
        return baselineNanos == 0 ? running : running * Math.min(1, baselineNanos / nanos);
    }

    private int slotsFor(double useful) {
        double least = HEADROOM * useful + (proven ? PROVEN_MARGIN : Allowance.MARGIN);
        return (int) Math.round(Math.max(least, useful * toleratedSlowdown()));
    }

    private double othersToleranceNanos(long now) {
        return OTHERS_TOLERANCE * pool.stakes.spareAbove(lowestPriority, now);
    }

    private double tooSlowNanos() {
        return SLOWED * baselineNanos + toleranceNanos / 2;
    }

    private boolean fillsTheCores() {
        return pool.cores.isFilledBy(recent.mostRunning(), recent.coresOf(recent.mostRunning()));
    }

    private void explain(String decision, Object evidence) {
        pool.log(() -> String.format(
                Locale.ROOT,
                "%s %s: %s. The limit is %d, the baseline %.1f ms and the tolerance %.1f ms",
                allowance.method(),
                decision,
                evidence,
                limit,
                baselineNanos / 1e6,
                toleranceNanos / 1e6));
    }

    /** Returns how many times the baseline a call may take. */
    private double toleratedSlowdown() {
        return baselineNanos == 0 ? 1 : 1 + toleranceNanos / baselineNanos;
    }

    int limit() {
        return limit;
    }

    /** Returns the slots to which the method stands back for others, which is all of them unless it is slowed. */
    int knee() {
        return knee;
    }

    boolean isProven() {
        return proven;
    }

    boolean isCutting() {
        Trial current = trial;
        return current != null && current.isCut();
    }

    boolean computes() {
        return computes;
    }

    boolean isHeldByCores() {
        return computes && pool.cores.isOn();
    }

    /** Returns whether more important calls may share a bottleneck with this method's. */
    boolean isGuarding() {
        return guarding;
    }

    /** It may be read without the lock, and is then a moment out of date. */
    boolean seemsToCompute() {
        return recent.cpuNanos() > 0 ? STARVED_SLOWDOWN * recent.cpuNanos() >= baselineNanos : pool.cores.isSaturated();
    }

    RecentCalls recent() {
        return recent;
    }

    FloodWatch flood() {
        return flood;
    }
}
