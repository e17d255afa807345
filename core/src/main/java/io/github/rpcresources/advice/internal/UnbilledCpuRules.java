package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.cpu.ThreadKind;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.StrayWork;
import io.github.rpcresources.cpu.internal.ThreadPools;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Names the threads that use much CPU for nobody, and the methods whose work seems to run on them. */
final class UnbilledCpuRules {
    private static final double LARGE_SHARE = 0.4;
    private static final double CORES_WORTH_EXPLAINING = 0.5;

    /** Work that belongs to calls is worth naming sooner: at this much in a minute, and this share of what is billed. */
    private static final long STRAY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private static final double STRAY_SHARE = 0.25;
    private static final String COMMON_POOL = "ForkJoinPool.commonPool-worker-N";

    /** Until then the last minute includes startup, most of which is class loading and compiling. */
    private static final long WARM_AFTER_NANOS = TimeUnit.MINUTES.toNanos(3);

    private final Ledger ledger;
    private final Rate billed;
    private final long startNanos;

    UnbilledCpuRules(Ledger ledger, SlidingWindows windows) {
        this.ledger = ledger;
        this.billed = windows.rate(ledger::billedNanos);
        this.startNanos = ledger.clocks().nanoTime();
    }

    void advise(CpuSnapshot cpu, Consumer<Advice> out) {
        if (!ledger.isEnabled()) {
            return;
        }
        Set<String> named = new HashSet<>();
        for (StrayWork.OfMethod stray : ledger.strayWork().all()) {
            if (isMuch(stray.lastMinuteNanos(), stray.method().lastMinuteNanos())) {
                named.add(stray.pool());
                out.accept(strayWork(stray));
            }
        }
        Double cores = cpu.cores();
        boolean busy = cores != null && cores >= CORES_WORTH_EXPLAINING;
        boolean warm = ledger.clocks().nanoTime() - startNanos >= WARM_AFTER_NANOS;
        double explainedCores = billed.perNano();
        for (ThreadPools.Pool pool : ledger.threadPools().all()) {
            double used = pool.cores().perNano();
            explainedCores += used;
            boolean startsUp = pool.kind() != ThreadKind.APP || pool.name().equals("main");
            if (named.contains(pool.name())) {
                continue;
            }
            if (pool.name().equals(COMMON_POOL) && isMuch(pool.cores().growth(), billed.growth())) {
                out.accept(commonPool(pool));
            } else if (cores != null && busy && (warm || !startsUp) && used >= LARGE_SHARE * cores) {
                out.accept(new Advice(
                        pool.name(),
                        share(used, cores) + " went to the threads of " + pool.name() + ", for no call, task or scope.",
                        cureFor(pool.kind())));
            }
        }
        if (cores != null && busy && warm && cores - explainedCores >= LARGE_SHARE * cores) {
            out.accept(
                    new Advice(
                            "cpu",
                            share(cores - explainedCores, cores) + " went to threads that cannot be named.",
                            "These are threads that end within a second or so, or those of a native library. Keep short-lived threads in a pool, or bill their work with cpu().open()."));
        }
    }

    private static boolean isMuch(long strayNanos, long billedNanos) {
        return strayNanos >= STRAY_NANOS && (double) strayNanos >= STRAY_SHARE * (double) billedNanos;
    }

    private static String share(double used, double cores) {
        return Formats.percent(Math.min(1, used / cores)) + " of the " + Formats.number(cores)
                + " cores used in the last minute";
    }

    private static Advice strayWork(StrayWork.OfMethod stray) {
        return new Advice(
                stray.method().name(),
                "Its calls are answered from the threads of " + stray.pool() + ", which used "
                        + Formats.number(Ledger.seconds(stray.lastMinuteNanos()))
                        + " s of CPU for nobody just before, in the last minute. The method's figures lack that work.",
                "Take resources.currentCall() in the handler, and run the work on call.executor(pool), or wrap it as in call.function(work).");
    }

    private static Advice commonPool(ThreadPools.Pool pool) {
        return new Advice(
                pool.name(),
                "The common pool used "
                        + Formats.number(Ledger.seconds(pool.cores().growth()))
                        + " s of CPU for nobody in the last minute. Parallel streams run there, and futures that are given no executor.",
                "To bill it, take resources.currentCall() in the handler. Give futures call.executor(pool), and wrap a parallel stream's steps as in call.function(step).");
    }

    private static String cureFor(ThreadKind kind) {
        return switch (kind) {
            case GC ->
                "Look for the methods, routes and groups with the most allocatedBytes, or give the heap more room.";
            case JIT ->
                "The JVM should have finished compiling by now. Check for a full code cache, and for classes that are generated again and again.";
            case JVM -> "Check for frequent safepoints, as from thread dumps, and for an attached profiler.";
            case APP ->
                "If they work for calls, hand them the work through resources.currentCall() and call.executor(pool). Move background work into a group under rpc-resources.executor.groups, or name it with cpu().open(). A profile of this pool shows its code.";
        };
    }
}
