package io.github.rpcresources.slots.internal.limit;

import io.github.rpcresources.util.internal.Clocks;
import java.util.function.IntSupplier;

/**
 * What the calls and the process's CPU say about a bottleneck: whether there is one, of what kind, which methods take
 * part, and how many slots keep it full. It decides nothing. Guarded by the {@link AdaptiveLimit}.
 */
final class Evidence {
    /** Keeps a queue in front of the bottleneck, so that it never idles. */
    static final double HEADROOM = 1.5;

    static final int SPARE_SLOTS = 2;

    /** Fewer calls than this, queued inside the server, are not worth a trial. */
    private static final int MIN_SURPLUS = 8;

    /**
     * Handing a slot over takes two threads' wake-ups, in which it is held and its core has nothing to do. Any more
     * would take the cores from the event loop, which has a flood to read and to refuse.
     */
    private static final int SLOTS_PER_CORE = 2;

    /** Calls that use this share of the cores, or of a saturated process's CPU, are why it is short. */
    private static final double OWN_CPU = 0.7;

    /** Calls that use this share of the cores matter to a saturated CPU, whatever else runs there. */
    private static final double HEAVY = 0.25;

    /** A core is also shared with about this many threads that hold no slot, such as event loops and compilers. */
    private static final int OTHER_RIVALS = 2;

    final SampleWindow window;
    final CpuGauge cpu;
    final Surge surge;
    final Suspects suspects = new Suspects();
    final Backlog backlog = new Backlog();
    private final KnownMethods computing = new KnownMethods(MethodTimes::usuallyComputes);
    private final KnownMethods abandoned = new KnownMethods(MethodTimes::isAbandoned);

    Evidence(Clocks clocks, IntSupplier depth) {
        this.surge = new Surge(depth);
        this.window = new SampleWindow(clocks.nanoTime());
        this.cpu = new CpuGauge(clocks);
    }

    void add(MethodTimes method, long runNanos, long cpuNanos, long allowedNanos, int inUse) {
        window.add(method, runNanos, cpuNanos, allowedNanos, inUse / cpu.cores() + OTHER_RIVALS);
        computing.review(method);
        abandoned.review(method);
    }

    /** Returns whether far more calls that need a core hold slots than there are cores. */
    boolean computingCallsOutnumberTheCores() {
        return computing.running() >= mostCpuSlots();
    }

    boolean computingCallsSwampTheCpu() {
        return window.wasFull() && cpu.isSaturated() && computingCallsOutnumberTheCores();
    }

    /** Returns whether slots are short, and many go to work that no caller will wait for. */
    boolean abandonedCallsPileUp() {
        return window.wasFull() && abandoned.running() >= MIN_SURPLUS;
    }

    boolean deadlinesAreMissed(WindowSummary summary) {
        return summary.lateShare() >= WindowSummary.MOSTLY || abandoned.running() > 0;
    }

    WindowSummary summariseSuspects(long now) {
        return window.summarise(Suspects::include, now);
    }

    /** Adds up the methods that would be suspects, before any have been named. */
    WindowSummary summariseSlowed(long now) {
        return window.summarise(this::isUnderSuspicion, now);
    }

    boolean isWorthActingOn(WindowSummary summary) {
        double needed = summary.slowdown() >= MethodTimes.SLOWED ? summary.useful() : mostCpuSlots() / HEADROOM;
        return summary.calls() >= Trial.MIN_CALLS
                && summary.running() >= Math.max(needed + MIN_SURPLUS, needed / Trial.DEEPEST_CUT + MIN_SURPLUS / 2.0);
    }

    /** Returns what slowed calls prove without a trial, which may be nothing. */
    Reason provenBy(WindowSummary summary, long now) {
        if (provesCpu(summary, now)) {
            return Reason.CPU;
        }
        if (summary.lateShare() >= WindowSummary.MOSTLY) {
            return Reason.DEADLINES;
        }
        return backlog.isProvenBy(summary, now) ? Reason.BACKLOG : Reason.SUSPECTED;
    }

    /** That calls compute is certain if their work has been measured to fill the CPU, or they were seen in calm. */
    boolean provesCpu(WindowSummary summary, long now) {
        // This one cannot wait for the gauge: an event loop that falls behind in a flood may never catch up.
        if (cpu.seemsBusy() && summary.isHeavy(OWN_CPU * cpu.cores())) {
            return true;
        }
        return cpu.isSaturated()
                && (computesAtLeast(OWN_CPU, summary)
                        || isWorthActingOn(window.summarise(
                                method -> method.isSettled() && method.computes() && method.isSlowed(), now)));
    }

    /** Sorts the window's methods into suspects and bystanders, and adds it up again. */
    WindowSummary sortMethods(WindowSummary first, long now) {
        boolean cpuIsShort = usesTheCpu(first) || computingCallsSwampTheCpu();
        if (cpuIsShort) {
            computing.addTo(suspects);
        }
        abandoned.addTo(suspects);
        for (MethodTimes method : window.methods()) {
            sort(method, cpuIsShort);
        }
        return summariseSuspects(now);
    }

    private void sort(MethodTimes method, boolean cpuIsShort) {
        // A few calls may lag by chance, and a suspect is one for good.
        boolean lags = method.lags() && method.runNanos - method.expectedNanos() > Math.sqrt(method.variance());
        suspects.sort(method, lags || isUnderSuspicion(method) || (cpuIsShort && method.computes()));
    }

    /** A method whose CPU is unknown, and that was never seen in calm, can be congested without seeming slowed. */
    private boolean isUnderSuspicion(MethodTimes method) {
        return method.isSlowed() || (method.isUnmeasured() && !method.isSettled() && cpu.isSaturated());
    }

    /** Returns the slots that keep the suspects' bottleneck full. */
    double slotsFor(WindowSummary summary) {
        double slots = HEADROOM * Math.min(summary.useful(), summary.busy()) + SPARE_SLOTS;
        return usesTheCpu(summary) ? Math.max(slots, cpuSlots()) : slots;
    }

    double cpuSlots() {
        return SLOTS_PER_CORE * cpu.cores();
    }

    /** Returns the most slots that a search may settle on for calls that fill the CPU. */
    double mostCpuSlots() {
        return HEADROOM * (cpuSlots() + 2 * SPARE_SLOTS);
    }

    /** Returns whether the cores are busy, and the calls' own measured work is at least this share of that. */
    private boolean computesAtLeast(double ownShare, WindowSummary summary) {
        return summary.computes() && cpu.isBusy() && summary.cpuCores() >= ownShare * cpu.share() * cpu.cores();
    }

    boolean isCpuBound(WindowSummary summary, double slots) {
        return computesAtLeast(WindowSummary.MOSTLY, summary) || (crowdsTheCpu(summary) && isNearCpuFloor(slots));
    }

    /** Such calls wait for a core, behind threads that hold no slot too, so fewer slots need not make them faster. */
    boolean crowdsTheCpu(WindowSummary summary) {
        return cpu.isSaturated() && summary.isHeavy(HEAVY * cpu.cores());
    }

    /** Returns whether the CPU is saturated, and calls whose work is not measured may be why. */
    boolean mayHideCpu() {
        return cpu.isSaturated() && window.methods().stream().anyMatch(MethodTimes::isUnmeasured);
    }

    private boolean usesTheCpu(WindowSummary summary) {
        return summary.computes() || crowdsTheCpu(summary) || mayHideCpu();
    }

    /** Takes the window's speed for the uncongested one, unless that would make a baseline of waits for a core. */
    void relearn(WindowSummary summary) {
        window.methods().forEach(crowdsTheCpu(summary) ? MethodTimes::adoptIfQuicker : MethodTimes::adopt);
    }

    Reason bottleneckIn(WindowSummary summary) {
        return usesTheCpu(summary) ? Reason.CPU : Reason.RESOURCE;
    }

    /** Returns whether so few slots are left that calls which fill the CPU could hardly do with fewer. */
    boolean isNearCpuFloor(double slots) {
        return slots < mostCpuSlots();
    }
}
