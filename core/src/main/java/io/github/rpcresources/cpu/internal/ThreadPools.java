package io.github.rpcresources.cpu.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.cpu.ThreadKind;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.util.internal.BoundedRegistry;
import io.github.rpcresources.util.internal.Clocks;
import io.github.rpcresources.util.internal.Nanos;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * Names the CPU that is billed to nobody, by the pool of the thread that used it.
 *
 * <p>A sweep reads each thread's clock, takes off what the thread has billed, and adds the growth to its pool. So a pool
 * keeps what its ended threads used, up to their last sweep or segment. The sampler and readers sweep, under this
 * monitor. Threads that bill never take it.
 *
 * <p>Among very many threads, a sweep reads those that are new, were busy or are runnable, and the others take turns. The
 * sampler then lists the threads only now and then, and in between reads just the busy ones.
 */
public final class ThreadPools {
    static final int MAX_POOLS = 128;

    /** Allows for a thread that began during the last sweep, and for coarse clocks. */
    private static final long SLACK_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long MAX_REST_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final int REST_FACTOR = 1000;

    /** How many threads a sweep reads because it is their turn, and how many more because they are runnable. */
    private static final int READINGS_PER_SWEEP = 600;

    private static final int LISTED_PER_SWEEP = 2000;

    private static final long BUSY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final Clocks clocks;
    private final HiddenThreads hiddenThreads;
    private final SlidingWindows windows;
    private final Map<Thread, PlatformAccountStack> accountStacks;
    private final ToLongFunction<Thread> billedAsCarrier;
    private final BoundedRegistry<Pool> pools;

    /** By the {@code Thread}, or by the system's id for a hidden one. */
    @GuardedBy("this")
    private final Map<Object, Member> members = new HashMap<>();

    /** All the CPU of Java's threads, billed or not. */
    @GuardedBy("this")
    private long javaNanos;

    @GuardedBy("this")
    private long sweeps;

    /** The threads whose clocks had moved far at their last reading. */
    @GuardedBy("this")
    private final Set<Thread> busy = new HashSet<>();

    @GuardedBy("this")
    private int sweepsUntilListing;

    @GuardedBy("this")
    private long listedAtNanos;

    @GuardedBy("this")
    private long sweptAtNanos;

    @GuardedBy("this")
    private long restNanos;

    /** One row of the figures. */
    public static final class Pool {
        private final String name;
        private final ThreadKind kind;
        private final AtomicLong cpuNanos = new AtomicLong();
        /** Leaves out what the first sweep found, which belongs to no minute that was watched. */
        private final AtomicLong watchedNanos = new AtomicLong();

        private final Rate cores;

        private Pool(String name, ThreadKind kind, SlidingWindows windows) {
            this.name = name;
            this.kind = kind;
            this.cores = windows.rate(watchedNanos::get);
        }

        public String name() {
            return name;
        }

        public ThreadKind kind() {
            return kind;
        }

        public long cpuNanos() {
            return cpuNanos.get();
        }
    }

    private static final class Member {
        final Pool pool;
        /** What the clock showed before this thread can have existed. */
        final long inheritedNanos;

        long clockNanos;
        long unbilledNanos;
        long lastSweep;

        Member(Pool pool, long inheritedNanos) {
            this.pool = pool;
            this.inheritedNanos = inheritedNanos;
        }

        void raiseTo(long nanos, boolean watched) {
            if (nanos > unbilledNanos) {
                pool.cpuNanos.addAndGet(nanos - unbilledNanos);
                pool.watchedNanos.addAndGet(watched ? nanos - unbilledNanos : 0);
                unbilledNanos = nanos;
            }
        }
    }

    ThreadPools(
            Clocks clocks,
            SlidingWindows windows,
            Map<Thread, PlatformAccountStack> accountStacks,
            ToLongFunction<Thread> billedAsCarrier) {
        this.clocks = clocks;
        this.hiddenThreads = new HiddenThreads(clocks.threadFolder());
        this.windows = windows;
        this.accountStacks = accountStacks;
        this.billedAsCarrier = billedAsCarrier;
        this.pools = new BoundedRegistry<>(MAX_POOLS, name -> new Pool(name, ThreadKind.APP, windows));
    }

    public Collection<Pool> all() {
        return pools.all();
    }

    /** Returns the CPU of one kind of thread as of the last sweep. It never goes down. */
    public long cpuNanos(ThreadKind kind) {
        return pools.all().stream()
                .filter(pool -> pool.kind == kind)
                .mapToLong(Pool::cpuNanos)
                .sum();
    }

    synchronized void sweepIfDue(long now) {
        if (now - sweptAtNanos >= restNanos) {
            sweepCheaply();
            // The wall clock overrates a sweep on a busy machine, so the rest is capped.
            restNanos = Math.min(MAX_REST_NANOS, (clocks.nanoTime() - now) * REST_FACTOR);
        }
    }

    /** Drops the account stack of a thread that has ended, and takes from it the last reading of a clock that has gone. */
    synchronized void retire(Thread thread) {
        PlatformAccountStack accountStack = accountStacks.get(thread);
        if (accountStack == null) {
            return;
        }
        note(thread, accountStack.clockNanos());
        accountStacks.remove(thread);
        busy.remove(thread);
        if (!isMain(thread)) {
            members.remove(thread);
        }
    }

    /** For the sampler. With no more than a few thousand threads, it is a full sweep. */
    synchronized void sweepCheaply() {
        if (sweepsUntilListing-- <= 0) {
            sweep();
            return;
        }
        for (Thread thread : List.copyOf(busy)) {
            note(thread, clocks.threadCpuNanos(thread));
        }
        readHiddenThreads();
        sweptAtNanos = clocks.nanoTime();
    }

    synchronized void sweep() {
        long now = clocks.nanoTime();
        long processNanos = clocks.processCpuNanos();
        sweeps++;
        readJavaThreads();
        if (!readHiddenThreads() && javaNanos > 0) {
            raiseHidden("", "JVM", ThreadKind.JVM, processNanos - javaNanos);
        }
        long current = sweeps;
        members.entrySet().removeIf(entry -> entry.getValue().lastSweep != current && isForgettable(entry.getKey()));
        sweptAtNanos = now;
        listedAtNanos = now;
    }

    /** Returns whether the system names any. */
    @CanIgnoreReturnValue
    @GuardedBy("this")
    private boolean readHiddenThreads() {
        List<HiddenThreads.ThreadCpu> hidden =
                HiddenThreads.withSerialCollector(hiddenThreads.read(), clocks.gcPausedNanos());
        for (HiddenThreads.ThreadCpu thread : hidden) {
            raiseHidden(thread.id(), thread.pool(), thread.kind(), thread.cpuNanos());
        }
        return !hidden.isEmpty();
    }

    @GuardedBy("this")
    private void readJavaThreads() {
        List<Thread> threads = JavaThreads.all();
        int sweepsPerTurn = 1 + threads.size() / READINGS_PER_SWEEP;
        sweepsUntilListing = threads.size() / LISTED_PER_SWEEP;
        busy.removeIf(thread -> !thread.isAlive());
        long turn = sweeps;
        int runnable = 0;
        for (Thread thread : threads) {
            Member member = members.get(thread);
            if (turn++ % sweepsPerTurn == 0
                    || member == null
                    || busy.contains(thread)
                    || (thread.getState() == Thread.State.RUNNABLE && runnable++ < READINGS_PER_SWEEP)) {
                note(thread, clocks.threadCpuNanos(thread));
            } else {
                member.lastSweep = sweeps;
            }
        }
    }

    /** A thread that has an account stack is forgotten when it is retired. */
    private boolean isForgettable(Object key) {
        return !(key instanceof Thread thread) || (!accountStacks.containsKey(thread) && !isMain(thread));
    }

    @GuardedBy("this")
    private void raiseHidden(String id, String pool, ThreadKind kind, long cpuNanos) {
        Member member = members.computeIfAbsent(id, key -> new Member(pools.declare(pool, maker(kind)), 0));
        member.lastSweep = sweeps;
        member.raiseTo(cpuNanos, sweeps > 1);
    }

    @GuardedBy("this")
    private void note(Thread thread, long clockNanos) {
        Member member = members.get(thread);
        if (member == null) {
            member = newMember(thread, clockNanos);
            members.put(thread, member);
        }
        member.lastSweep = sweeps;
        long ownNanos = clockNanos - member.inheritedNanos;
        if (ownNanos - member.clockNanos >= BUSY_NANOS) {
            busy.add(thread);
        } else {
            busy.remove(thread);
        }
        if (ownNanos > member.clockNanos) {
            javaNanos += ownNanos - member.clockNanos;
            member.clockNanos = ownNanos;
            PlatformAccountStack accountStack = accountStacks.get(thread);
            long unbilledNanos = accountStack == null
                    ? clockNanos - billedAsCarrier.applyAsLong(thread)
                    : accountStack.unbilledOf(clockNanos);
            member.raiseTo(unbilledNanos - member.inheritedNanos, sweeps > 1);
        }
    }

    /**
     * A native thread that joins the JVM brings its clock along, and the launcher's does so twice: as {@code main}, and
     * when that has returned.
     */
    @GuardedBy("this")
    private Member newMember(Thread thread, long clockNanos) {
        if (thread.getName().equals("DestroyJavaVM")) {
            long seenNanos = members.entrySet().stream()
                    .filter(entry -> entry.getKey() instanceof Thread known && isMain(known))
                    .mapToLong(entry -> entry.getValue().clockNanos)
                    .sum();
            return new Member(pools.get("main"), seenNanos);
        }
        long mostNanos = sweeps <= 1 ? clockNanos : clocks.nanoTime() - listedAtNanos + SLACK_NANOS;
        Pool pool = pools.get(JavaThreads.poolOf(thread.getName()), maker(JavaThreads.kindOf(thread)));
        return new Member(pool, Math.max(0, clockNanos - mostNanos));
    }

    private static boolean isMain(Thread thread) {
        return thread.getId() <= 3 && thread.getName().equals("main");
    }

    private Function<String, Pool> maker(ThreadKind kind) {
        return name -> new Pool(name, kind, windows);
    }

    /**
     * Returns the pools that have used any CPU, most first. Clocks step apart, so the rows may come to a little more than
     * there is to divide, and are then scaled down to it.
     */
    List<CpuSnapshot.ThreadPool> snapshot(long availableNanos) {
        List<CpuSnapshot.ThreadPool> rows = pools.all().stream()
                .map(pool -> new CpuSnapshot.ThreadPool(
                        pool.name, pool.kind, Nanos.toSeconds(pool.cpuNanos()), pool.cores.perNano()))
                .filter(row -> row.cpuSeconds() > 0)
                .sorted(Comparator.comparingDouble(CpuSnapshot.ThreadPool::cpuSeconds)
                        .reversed())
                .toList();
        double seconds =
                rows.stream().mapToDouble(CpuSnapshot.ThreadPool::cpuSeconds).sum();
        double scale = Math.min(1, Nanos.toSeconds(availableNanos) / seconds);
        return rows.stream()
                .map(row -> new CpuSnapshot.ThreadPool(row.name(), row.kind(), row.cpuSeconds() * scale, row.cores()))
                .toList();
    }
}
