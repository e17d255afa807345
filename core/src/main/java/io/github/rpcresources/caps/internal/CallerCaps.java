package io.github.rpcresources.caps.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.spi.CapRefusal;
import io.github.rpcresources.util.internal.Alarm;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The caps of one entry under {@code callers}, and the line of its streams that wait for them. Any thread may use it.
 *
 * <p>New calls and open streams draw on the same balances, and whoever asks more often would take it all. So streams leave a reserve
 * for new calls, and once their line has stood still for a while, new calls leave one for that.
 *
 * <p>In a dry run nothing is refused or held. What would have been is counted, and is not charged, so the counts are about those that
 * enforcing would give and no debt builds up.
 */
public final class CallerCaps {
    /** Waiters are looked at this often at least, since a cap may be lifted, a fleet's debt corrected or a stream closed. */
    private static final long LONGEST_SLEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** What is earned during a sleep is kept, so a longer one loses nothing. */
    private static final long SHORTEST_SLEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    /** About how long it takes for a callback's CPU to be charged. */
    private static final long CHARGED_AFTER_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long RESERVE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final String name;
    private final LongSupplier nanoClock;
    private final Alarm alarm;
    private final LongAdder refusedForCpu = new LongAdder();
    private final LongAdder refusedForCalls = new LongAdder();
    private final LongAdder held = new LongAdder();
    private final LongAdder letThrough = new LongAdder();

    private volatile @Nullable CapBalance cpu;
    private volatile @Nullable CapBalance calls;
    private volatile boolean enforce;
    private volatile String entry = "";

    @GuardedBy("this")
    private final Queue<Waiter> line = new ArrayDeque<>();

    @GuardedBy("this")
    private long sweptAtNanos;

    /** Under a CPU limit waiters go on in batches, which double while the balance holds. All at once would run up a long debt. */
    @GuardedBy("this")
    private long batch = 1;

    @GuardedBy("this")
    private long batchAtNanos;

    private volatile long lineMovedAtNanos;
    private volatile boolean anyWaiting;

    private record Waiter(boolean isMessage, BooleanSupplier hasClosed, Runnable whenOver) {}

    /** The alarm is to call {@link #serveLine}. */
    CallerCaps(String name, LongSupplier nanoClock, Alarm alarm) {
        this.name = name;
        this.nanoClock = nanoClock;
        this.alarm = alarm;
        this.sweptAtNanos = nanoClock.getAsLong();
        this.batchAtNanos = sweptAtNanos - CHARGED_AFTER_NANOS;
    }

    /** Call it from one thread at a time. An infinite amount is no cap. */
    void configure(double cores, double callsPerSecond, boolean enforced) {
        cpu = allow(cpu, RefusalReason.CPU_LIMIT, cores);
        calls = allow(calls, RefusalReason.CALLS_PER_SECOND, callsPerSecond / 1e9);
        enforce = enforced;
    }

    /** Says under which prefix the caps' keys are, such as {@code callers.free}. */
    void setEntry(String prefix) {
        entry = prefix;
    }

    private @Nullable CapBalance allow(@Nullable CapBalance before, RefusalReason cap, double perNano) {
        if (Double.isInfinite(perNano)) {
            return null;
        }
        if (before == null) {
            return new CapBalance(name, cap, perNano, nanoClock);
        }
        before.allow(perNano);
        return before;
    }

    Stream<CapBalance> balances() {
        return Stream.of(cpu, calls).filter(Objects::nonNull);
    }

    /** Counts a new call, or returns why it is refused. */
    public @Nullable CapRefusal admit() {
        CapRefusal refusal = pass(true, isLineOverdue() ? RESERVE_NANOS : 0);
        if (refusal != null) {
            (refusal.reason() == RefusalReason.CPU_LIMIT ? refusedForCpu : refusedForCalls).increment();
        }
        return refusal;
    }

    /** Returns whether a stream's callback may run now. A message then counts as a call, and any other callback costs only its CPU. */
    public boolean tryGoOn(boolean isMessage) {
        return !(isMessage && anyWaiting) && pass(isMessage, RESERVE_NANOS) == null;
    }

    private boolean isLineOverdue() {
        return anyWaiting && nanoClock.getAsLong() - lineMovedAtNanos > RESERVE_NANOS;
    }

    private @Nullable CapRefusal pass(boolean countsAsCall, long reserveNanos) {
        CapBalance tight = cpu;
        long waitNanos = tight == null ? 0 : tight.waitNanos((double) reserveNanos);
        if (waitNanos == 0 && countsAsCall) {
            tight = calls;
            waitNanos = tight == null ? 0 : tight.chargeIfAbove((double) reserveNanos, 1);
        }
        if (tight == null || waitNanos == 0) {
            return null;
        }
        if (!enforce) {
            letThrough.increment();
            return null;
        }
        return new CapRefusal(tight.cap, entry + "." + tight.cap.key(), waitNanos);
    }

    /** It may be called under any lock. */
    public void chargeCpu(long nanos) {
        CapBalance balance = cpu;
        if (balance != null && enforce) {
            balance.charge(nanos);
        } else if (balance != null) {
            balance.chargeIfAbove(0, nanos);
        }
    }

    /** Waits, with no thread, until the callback has passed as by {@link #tryGoOn} or its stream has closed. The action must not block. */
    public void await(boolean isMessage, BooleanSupplier hasClosed, Runnable whenOver) {
        held.increment();
        synchronized (this) {
            if (line.isEmpty()) {
                lineMovedAtNanos = nanoClock.getAsLong();
            }
            line.add(new Waiter(isMessage, hasClosed, whenOver));
            anyWaiting = true;
        }
        alarm.ringWithin(SHORTEST_SLEEP_NANOS);
        if (cpu == null && calls == null) { // The caps have just been lifted, so the alarm no longer comes here.
            serveLine();
        }
    }

    /** Ends the waits that are over, oldest first, and sets the alarm for the next. */
    void serveLine() {
        if (anyWaiting) {
            takeDue().forEach(waiter -> waiter.whenOver().run());
        }
    }

    private synchronized List<Waiter> takeDue() {
        List<Waiter> due = new ArrayList<>();
        long now = nanoClock.getAsLong();
        if (now - sweptAtNanos >= LONGEST_SLEEP_NANOS) {
            sweptAtNanos = now;
            line.removeIf(waiter -> waiter.hasClosed().getAsBoolean() && due.add(waiter));
        }
        long sleepNanos = batchAtNanos + CHARGED_AFTER_NANOS - now;
        if (cpu == null) {
            sleepNanos = passUpTo(Long.MAX_VALUE, due, now);
        } else if (sleepNanos <= 0) {
            batchAtNanos = now;
            sleepNanos = passUpTo(batch, due, now);
            batch = sleepNanos > 0 ? 1 : Math.min(2 * batch, Integer.MAX_VALUE);
        }
        anyWaiting = !line.isEmpty();
        if (anyWaiting) {
            alarm.ringWithin(Math.max(SHORTEST_SLEEP_NANOS, Math.min(sleepNanos, LONGEST_SLEEP_NANOS)));
        } else {
            batch = 1;
        }
        return due;
    }

    /** Returns how long the head of the line must wait for a cap, or 0. */
    @GuardedBy("this")
    private long passUpTo(long most, List<Waiter> due, long now) {
        for (long passed = 0; passed < most && !line.isEmpty(); passed++) {
            CapRefusal notYet = pass(line.element().isMessage(), isLineOverdue() ? 0 : RESERVE_NANOS);
            if (notYet != null) {
                return notYet.retryAfterNanos();
            }
            due.add(line.remove());
            lineMovedAtNanos = now;
        }
        return 0;
    }

    public long refusedForCpu() {
        return refusedForCpu.sum();
    }

    public long refusedForCalls() {
        return refusedForCalls.sum();
    }

    /** Returns the callbacks of streams that have had to wait. */
    public long held() {
        return held.sum();
    }

    /** Returns the calls and callbacks that were past a cap in a dry run. */
    public long letThrough() {
        return letThrough.sum();
    }
}
