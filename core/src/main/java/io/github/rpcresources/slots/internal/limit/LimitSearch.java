package io.github.rpcresources.slots.internal.limit;

import io.github.rpcresources.util.internal.Clocks;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The states through which an {@link AdaptiveLimit} finds its number. That guards it, but for the volatile results.
 *
 * <pre>
 * OPEN     The {@link OpenLimit} rises as needed, and nothing is refused.
 *          To TESTING when calls are slowed. To LIMITED when they saturate the CPU, or pile up after
 *          their callers have left.
 * TESTING  A {@link Trial} cuts the slowed methods' slots. It refuses only if a bottleneck is already known, or calls
 *          miss their deadlines, or a backlog keeps growing at flat throughput, or a {@link Surge} overruns it.
 *          To LIMITED if calls get faster. Otherwise to OPEN, and their present speed is the new normal.
 * LIMITED  limit = others + HEADROOM * useful + SPARE_SLOTS, in the terms of a {@link WindowSummary}, and on the CPU at
 *          least SLOTS_PER_CORE * cores.
 *          To TESTING before a large cut, and now and then. To OPEN once calls are not slowed, or slots are to spare.
 * </pre>
 *
 * <p>Past a bottleneck's capacity more slots only slow calls down, so {@code useful} stays put and measures that
 * capacity. Only the methods that were slowed, the {@link Suspects}, count towards it. See {@link LimitInForce} for others.
 */
final class LimitSearch {
    /** The time between decisions, and so the longest that a full {@link OpenLimit} holds calls before it doubles. */
    private static final long STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(19);

    private static final long LIMITED_WINDOW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A window of a limited pool spans this many runs, and twice as many if few calls end. */
    private static final int RUNS_PER_WINDOW = 2;

    /** The share of the way to its target that the limit moves in one window. */
    private static final double SMOOTHING = 0.4;

    /** The limit opens after this many windows running with no sign of congestion. */
    private static final int EASED_WINDOWS = 5;

    /** A cut to less than this share of the slots may come of a stale baseline, so it is made as a trial. */
    private static final double LARGE_CUT = 0.6;

    /** A limit that has settled slows calls by less than this, unless the baseline is stale or the bottleneck tiny. */
    private static final double STALE = 2.5;

    /** With less than this share of the throughput left, a trial has cut below capacity and seen uncongested calls. */
    private static final double THROUGHPUT_HELD = 0.8;

    /** With this share of calls late, refusing them loses nothing even if it does not help. */
    private static final double HOPELESS = 0.9;

    /** With less than this share of the throughput left, calls that are faster and yet slowed prove nothing. */
    private static final double THROUGHPUT_LOST = 0.6;

    private enum State {
        OPEN,
        TESTING,
        LIMITED
    }

    private final boolean enforced;
    private final DecisionLog log;
    private final Evidence evidence;
    private final SampleWindow window;
    private final CpuGauge cpu;
    private final LimitInForce inForce;
    private final OpenLimit openLimit;
    private final OpenLimitTuner tuner;
    private final TrialSchedule schedule;
    private volatile Reason reason = Reason.NO_BOTTLENECK;
    private State state = State.OPEN;
    private @Nullable Trial trial;

    /** The suspects' part of the limit, unless it is {@code OPEN}. */
    private double suspectSlots;

    /** The highest {@link #suspectSlots} since the last trial. */
    private double peakSuspectSlots;

    private long typicalRunNanos;
    private int easedWindows;
    private long nextStepNanos;

    /** A limit that is not enforced changes nothing about the calls, so it makes no trials. */
    LimitSearch(String poolName, Clocks clocks, boolean enforced, IntSupplier depth) {
        long now = clocks.nanoTime();
        this.enforced = enforced;
        this.log = new DecisionLog(poolName);
        this.evidence = new Evidence(clocks, depth);
        this.window = evidence.window;
        this.cpu = evidence.cpu;
        this.openLimit = new OpenLimit(cpu.cores(), now);
        this.tuner = new OpenLimitTuner(openLimit, evidence);
        this.nextStepNanos = now;
        this.schedule = new TrialSchedule(now);
        this.inForce = new LimitInForce(openLimit.slots(), now);
    }

    LimitInForce inForce() {
        return inForce;
    }

    Reason reason() {
        return reason;
    }

    private boolean mayRefuse() {
        return reason.isBottleneck();
    }

    void onSample(MethodTimes method, long runNanos, long cpuNanos, long allowedNanos, int inUse, long now) {
        evidence.surge.countEnded();
        if (trial != null && Suspects.include(method) && trial.beginsWith(runNanos, now)) {
            trial.beginMeasuring(evidence.summariseSuspects(now));
            window.restart(now);
        } else {
            evidence.add(method, runNanos, cpuNanos, allowedNanos, inUse);
        }
        noteIfFull(inUse, now);
        advance(inUse - 1, now);
    }

    void onTime(int inUse, long now) {
        noteIfFull(inUse, now);
        advance(inUse, now);
    }

    private void noteIfFull(int inUse, long now) {
        if (inUse < inForce.limit() || window.wasFull()) {
            return;
        }
        if (state == State.OPEN) {
            tuner.noteFull(now);
            nextStepNanos = now + STEP_NANOS;
        }
        window.noteFull();
    }

    private void advance(int inUse, long now) {
        if (state != State.OPEN && inForce.isRecountDue(now)) {
            int running = evidence.suspects.running();
            inForce.recount(suspectSlots, inUse - running, now);
            if (trial != null) {
                trial.noteRunning(running, now);
                defendAgainstSurge(trial, inUse, now);
            }
        }
        if (now - nextStepNanos >= 0) {
            nextStepNanos = now + STEP_NANOS;
            cpu.update(now);
            if (reason != Reason.CPU && evidence.computingCallsSwampTheCpu()) {
                limitAtOnce(evidence.cpuSlots(), Reason.CPU, inUse, now);
            } else if (!mayRefuse() && evidence.abandonedCallsPileUp()) {
                limitAtOnce(Trial.SHALLOWEST_CUT * inUse, Reason.DEADLINES, inUse, now);
            } else if (trial != null) {
                stepTesting(trial, inUse, now);
            } else if (state == State.OPEN) {
                stepOpen(inUse, now);
            } else {
                stepLimited(inUse, now);
            }
        }
    }

    /** A flood fills the queue faster than a trial can end, and what spills over would bury the bottleneck. */
    private void defendAgainstSurge(Trial running, int inUse, long now) {
        if (mayRefuse() || !running.isGivingWay() || !evidence.surge.isUnderWay(now)) {
            return;
        }
        WindowSummary latest = evidence.summariseSuspects(now);
        if (running.hasSeenAQueueDrain(latest)) {
            running.presume();
            decide(State.TESTING, Reason.SURGE, latest, inUse);
        }
    }

    private void stepOpen(int inUse, long now) {
        openLimit.observe(inUse, now);
        if (!tuner.isDue(now)) {
            return;
        }
        WindowSummary summary = evidence.summariseSlowed(now);
        WindowSummary lagging = window.summarise(MethodTimes::lags, now);
        boolean worthIt = evidence.isWorthActingOn(summary)
                || (summary.calls() >= Trial.MIN_CALLS && evidence.isWorthActingOn(lagging));
        if (worthIt && actOnSuspicion(summary, inUse, now)) {
            return;
        }
        tuner.adjust(summary, lagging, inUse, inUse + 1 >= inForce.limit(), now);
        if (openLimit.slots() != inForce.limit()) {
            decide(State.OPEN, reason, summary, inUse);
        }
    }

    /** Returns whether the summary was reason to leave {@code OPEN}. */
    private boolean actOnSuspicion(WindowSummary first, int inUse, long now) {
        Reason found = first.slowdown() >= MethodTimes.SLOWED ? evidence.provenBy(first, now) : Reason.SUSPECTED;
        if (!found.isBottleneck() && (!enforced || !schedule.isDue(false, now))) {
            return false;
        }
        WindowSummary summary = evidence.sortMethods(first, now);
        if (found == Reason.CPU || !enforced) {
            endTrial(summary, now);
            limit(summary, evidence.slotsFor(summary), found, inUse, now);
        } else {
            test(summary, summary.running(), found, inUse, now);
        }
        return true;
    }

    private void stepTesting(Trial running, int inUse, long now) {
        WindowSummary after = evidence.summariseSuspects(now);
        // Calls that keep the cores busy with so few slots have no use for more.
        boolean cpuBound = running.canGoBy(after)
                ? evidence.isCpuBound(after, suspectSlots)
                : !mayRefuse() && evidence.isWorthActingOn(after) && evidence.provesCpu(after, now);
        Trial.Verdict verdict = cpuBound ? Trial.Verdict.FASTER : running.judge(after, now);
        if (verdict == Trial.Verdict.PENDING) {
            return;
        }
        // A starved event loop leaves gaps in the calls, so a saturated CPU outweighs what the few since the cut say.
        cpuBound |= evidence.crowdsTheCpu(running.before()) && evidence.isNearCpuFloor(suspectSlots);
        endTrial(after, now);
        if (cpuBound) {
            limit(after, Math.min(evidence.slotsFor(after), evidence.mostCpuSlots()), Reason.CPU, inUse, now);
        } else if (verdict == Trial.Verdict.FASTER) {
            confirm(running.throughputKept(after), after, inUse, now);
        } else if (mayRefuse() && after.lateShare() >= HOPELESS) {
            limit(after, evidence.slotsFor(after), Reason.DEADLINES, inUse, now);
        } else if (reason == Reason.CPU || reason == Reason.RESOURCE) {
            // The cut went below a known bottleneck's capacity. Opening at once would let the flood back in.
            evidence.relearn(after);
            limit(after, Evidence.HEADROOM * suspectSlots + Evidence.SPARE_SLOTS, reason, inUse, now);
        } else if (verdict == Trial.Verdict.NO_FASTER) {
            evidence.relearn(after);
            open(Reason.NO_FASTER, after, inUse, now);
        } else {
            open(Reason.UNPROVEN, after, inUse, now);
        }
    }

    /** Calls are also faster after a pause or a hiccup, but are then at their usual speed, which proves nothing. */
    private void confirm(double throughputKept, WindowSummary after, int inUse, long now) {
        boolean congested = after.isClearlyCongested();
        if (!mayRefuse() && congested && throughputKept < THROUGHPUT_LOST) {
            open(Reason.UNPROVEN, after, inUse, now);
            return;
        }
        if (mayRefuse() && throughputKept < THROUGHPUT_HELD && after.busy() < Evidence.HEADROOM * suspectSlots) {
            evidence.relearn(after);
        } else {
            window.methods().forEach(MethodTimes::adoptIfQuicker);
        }
        WindowSummary relearnt = evidence.summariseSuspects(now);
        Reason found = mayRefuse() || congested ? evidence.bottleneckIn(after) : Reason.RECOVERING;
        double target = evidence.slotsFor(relearnt);
        // While the CPU stays saturated by work that is not measured, the baselines may be waits for a core.
        boolean mayGoLower = evidence.mayHideCpu() && !after.computes() && !evidence.isNearCpuFloor(suspectSlots);
        boolean baselineWasCongested =
                mayRefuse() && after.slowdown() < 1 / WindowSummary.CONGESTED && suspectSlots > Evidence.SPARE_SLOTS;
        if (mayGoLower || baselineWasCongested || target < LARGE_CUT * suspectSlots) {
            test(relearnt, suspectSlots, found, inUse, now);
        } else {
            limit(relearnt, target, found, inUse, now);
        }
    }

    private void stepLimited(int inUse, long now) {
        long span = Math.max(mayRefuse() ? LIMITED_WINDOW_NANOS : STEP_NANOS, RUNS_PER_WINDOW * typicalRunNanos);
        if (window.ageNanos(now) < span) {
            return;
        }
        WindowSummary first = evidence.summariseSuspects(now);
        if (first.calls() < Trial.MIN_CALLS && window.ageNanos(now) < 2 * span) {
            return;
        }
        WindowSummary summary = evidence.sortMethods(first, now);
        boolean inDemand = window.wasFull() && summary.busy() >= WindowSummary.MOSTLY * suspectSlots;
        boolean congested = inDemand
                && (mayRefuse() ? summary.slowdown() >= WindowSummary.CONGESTED : summary.isClearlyCongested());

        // Whatever the baselines say, slots beyond a full CPU only starve the event loop that critical calls arrive by.
        boolean crowdsTheCpu = evidence.crowdsTheCpu(summary);
        double target = crowdsTheCpu
                ? Math.min(evidence.slotsFor(summary), Math.max(evidence.cpuSlots(), LARGE_CUT * suspectSlots))
                : evidence.slotsFor(summary);
        boolean cpuBound = crowdsTheCpu || evidence.isCpuBound(summary, suspectSlots);
        boolean atCpuFloor = reason == Reason.CPU && cpu.isSaturated() && evidence.isNearCpuFloor(suspectSlots);
        boolean needsTrial =
                target < LARGE_CUT * peakSuspectSlots || schedule.isDue(!atCpuFloor && summary.slowdown() > STALE, now);
        easedWindows = congested || (crowdsTheCpu && inDemand) ? 0 : easedWindows + 1;
        if (easedWindows == EASED_WINDOWS
                || (enforced && reason == Reason.DEADLINES && !evidence.deadlinesAreMissed(summary))) {
            open(Reason.EASED, summary, inUse, now);
        } else if (congested && enforced && mayRefuse() && !cpuBound && needsTrial) {
            test(summary, suspectSlots, reason, inUse, now);
        } else {
            suspectSlots += congested || crowdsTheCpu
                    ? SMOOTHING * (target - suspectSlots)
                    : Math.max(0, target - suspectSlots);
            keepLimiting(
                    summary,
                    congested && (cpuBound || !mayRefuse()) ? evidence.bottleneckIn(summary) : reason,
                    inUse,
                    now);
        }
    }

    private void open(Reason why, WindowSummary summary, int inUse, long now) {
        openLimit.reopen(inUse - evidence.suspects.running(), inUse, now);
        evidence.suspects.clear();
        evidence.surge.forget();
        if (why == Reason.UNPROVEN) {
            schedule.backOff();
        } else {
            schedule.reset();
        }
        window.restart(now);
        decide(State.OPEN, why, summary, inUse);
    }

    private void test(WindowSummary summary, double slots, Reason why, int inUse, long now) {
        // Where calls pile up or fail already, a second step would come too late. Where they compute, none is needed.
        boolean inOneStep = why == Reason.DEADLINES || why == Reason.BACKLOG || summary.computes();
        double most = (state == State.OPEN && !inOneStep ? Trial.DEEPEST_CUT : Trial.SHALLOWEST_CUT) * slots;
        suspectSlots = Math.max(inOneStep ? 1 : Trial.DEEPEST_CUT * slots, Math.min(evidence.slotsFor(summary), most));
        trial = new Trial(summary, slots, suspectSlots, why.isBottleneck(), now);
        window.restart(now);
        decide(State.TESTING, why, summary, inUse);
    }

    /** Proof by other means counts as a trial, in that the next one can wait. */
    private void endTrial(WindowSummary summary, long now) {
        trial = null;
        schedule.noteEnd(summary.typicalRunNanos(), now);
    }

    private void limitAtOnce(double slots, Reason why, int inUse, long now) {
        WindowSummary summary = evidence.sortMethods(evidence.summariseSlowed(now), now);
        endTrial(summary, now);
        limit(summary, slots, why, inUse, now);
    }

    private void limit(WindowSummary summary, double slots, Reason why, int inUse, long now) {
        suspectSlots = slots;
        peakSuspectSlots = 0;
        easedWindows = 0;
        evidence.backlog.forget();
        keepLimiting(summary, why, inUse, now);
    }

    private void keepLimiting(WindowSummary summary, Reason why, int inUse, long now) {
        peakSuspectSlots = Math.max(peakSuspectSlots, suspectSlots);
        typicalRunNanos = summary.calls() > 0 ? summary.typicalRunNanos() : typicalRunNanos;
        window.restart(now);
        decide(State.LIMITED, why, summary, inUse);
    }

    private void decide(State next, Reason why, WindowSummary summary, int inUse) {
        int before = inForce.limit();
        if (next == State.OPEN) {
            inForce.set(openLimit.slots(), inUse);
        } else {
            int others = Math.max(0, inUse - evidence.suspects.running());
            // The open limit, being full, has held the others back too, so more of them may be about to start.
            inForce.share(
                    suspectSlots, others, state == State.OPEN ? Math.max(others, openLimit.usual()) : others, inUse);
        }
        state = next;
        reason = why;
        log.write(next, before, inForce.limit(), why, summary, cpu.share());
    }
}
