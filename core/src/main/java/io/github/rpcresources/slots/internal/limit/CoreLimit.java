package io.github.rpcresources.slots.internal.limit;

import io.github.rpcresources.util.internal.Clocks;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/**
 * The limit that all methods which compute share while they fill the CPU. It needs no trial: a few calls for each core keep
 * that busy. Without it, each of many methods would keep a few slots of its own, and together they would have far too many.
 *
 * <p>It is written under the lock of the {@link AdaptiveLimit}, and read without it.
 */
final class CoreLimit {
    /** A slot is also held while its call's thread wakes, so one for each core would leave the cores idle. */
    private static final int SLOTS_PER_CORE = 3;

    /** The process's CPU clock may move in steps of 10 ms, so a shorter span says little. */
    private static final long SPAN_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private static final double SATURATED = 0.8;

    /** With less of the cores than this, the calls are not why the CPU is saturated, and may well be waiting. */
    private static final double OWN_SHARE = 0.25;

    /** A process that uses this many times its cores has more than were stated, and nobody knows how many. */
    private static final double EXCEEDED = 1.5;

    final Census running;

    private final Clocks clocks;
    private final CopyOnWriteArrayList<Allowance> computing = new CopyOnWriteArrayList<>();
    private long spanStartNanos;
    private long cpuAtStartNanos = -1;
    private double cores = 1;
    private volatile boolean saturated;
    private volatile boolean on;
    private volatile int slots = SLOTS_PER_CORE;

    CoreLimit(Clocks clocks) {
        this.clocks = clocks;
        this.running = new Census(clocks.nanoTime());
        this.spanStartNanos = clocks.nanoTime() - SPAN_NANOS;
    }

    void update(long now) {
        if (now - spanStartNanos < SPAN_NANOS) {
            return;
        }
        long cpuNanos = clocks.processCpuNanos();
        cores = clocks.availableCores();
        double busyCores =
                cpuAtStartNanos < 0 ? 0 : (double) (cpuNanos - cpuAtStartNanos) / (double) (now - spanStartNanos);
        saturated = busyCores >= SATURATED * cores && busyCores < EXCEEDED * cores;
        spanStartNanos = now;
        cpuAtStartNanos = cpuNanos;

        double used = 0;
        double longestNanos = 0;
        for (Allowance method : computing) {
            if (method.running() > 0 || method.isWatched()) {
                RecentCalls recent = method.tuner().recent();
                used += recent.coresOf(Math.min(method.running(), 2 * recent.running()));
                longestNanos = Math.max(longestNanos, recent.nanos());
            }
        }
        running.age(longestNanos, now);
        int before = slots;
        int wanted = (int) Math.ceil(Math.max(1, cores) * SLOTS_PER_CORE);
        if (saturated && used >= OWN_SHARE * cores) {
            slots = (int) Math.max(wanted, on ? 0.8 * before : 0);
            on = true;
        } else if (on && room(false) <= 0) {
            // One odd span must not let in all who wait.
            slots = before + running.all();
        } else {
            slots = wanted;
            on = false;
        }
    }

    void include(Allowance method, boolean computes) {
        if (computes) {
            computing.addIfAbsent(method);
        } else {
            computing.remove(method);
        }
    }

    /** Returns whether one method's calls, by their own accounts, are more than the cores have use for, and use half of them. */
    boolean isFilledBy(double calls, double usedCores) {
        return calls > SLOTS_PER_CORE * Math.max(1, cores) && 2 * usedCores >= cores && usedCores < EXCEEDED * cores;
    }

    /** Returns whether the process uses all its cores, for whatever work. */
    boolean isSaturated() {
        return saturated;
    }

    boolean isOn() {
        return on;
    }

    int slots() {
        return slots;
    }

    /** Returns the slots that are free, or less than 0 by those that are held past the limit. */
    int room(boolean forCritical) {
        return slots - (forCritical ? running.critical() : running.all());
    }
}
