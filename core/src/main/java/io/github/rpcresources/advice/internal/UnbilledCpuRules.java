package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.cpu.ThreadKind;
import io.github.rpcresources.cpu.internal.CpuSettings;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.Series;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;

/** Names the threads that use much CPU outside any call, and the methods whose work seems to run on them. */
public final class UnbilledCpuRules {
    private static final double LARGE_SHARE = 0.4;
    private static final double CORES_WORTH_EXPLAINING = 0.5;

    /** Work that belongs to calls is worth naming sooner: at this much in a minute, and this share of what is billed. */
    private static final long STRAY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private static final double STRAY_SHARE = 0.25;
    /** A timer's thread that answers long polls uses a little before each answer, on its other timers: less than both of these. */
    private static final long TIMER_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long TIMER_NANOS_PER_CALL = TimeUnit.MILLISECONDS.toNanos(10);

    private static final String COMMON_POOL = "ForkJoinPool.commonPool-worker-N";

    /** Until then the last minute includes startup, most of which is class loading and compiling. */
    private static final long WARM_AFTER_NANOS = TimeUnit.MINUTES.toNanos(3);

    private UnbilledCpuRules() {}

    /** {@code strayPools} has, for a method, the pool of the unbilled thread that last answered one of its calls. */
    public static List<Advice> advise(Facts facts, Map<String, String> strayPools) {
        if (!CpuSettings.of(facts.settings()).enabled()) {
            return List.of();
        }
        Series minute = facts.series().lastMinute();
        List<Advice> advice = new ArrayList<>();
        Set<String> named = new HashSet<>();
        strayPools.forEach((method, pool) -> {
            long strayNanos = minute.get(CoreTotals.STRAY_CPU, method);
            boolean isBeyondTimers =
                    strayNanos >= Math.min(TIMER_NANOS, TIMER_NANOS_PER_CALL * minute.get(CoreTotals.CALLS, method));
            if (isBeyondTimers
                    && isMuch(
                            strayNanos,
                            minute.get(CoreTotals.METHOD_CPU, method) + minute.get(CoreTotals.ROUTE_CPU, method))) {
                named.add(pool);
                advice.add(strayWork(method, pool, strayNanos));
            }
        });

        long processNanos = minute.sum(CoreTotals.CPU);
        long billedNanos = minute.sum(CoreTotals.BILLED_CPU);
        double cores = processNanos / 1e9 / minute.secondsForRate(CoreTotals.CPU);
        LongPredicate isLarge =
                nanos -> cores >= CORES_WORTH_EXPLAINING && (double) nanos >= LARGE_SHARE * (double) processNanos;
        boolean warm = facts.series().nanos(CoreTotals.OWNER_CPU) >= WARM_AFTER_NANOS;
        for (CpuSnapshot.ThreadPool pool : facts.cpu().threads()) {
            long usedNanos = minute.get(CoreTotals.UNBILLED_CPU, pool.name());
            boolean startsUp = pool.kind() != ThreadKind.APP || pool.name().equals("main");
            if (named.contains(pool.name()) || WakeUpRules.explains(minute, pool.name())) {
                continue;
            }
            if (pool.name().equals(COMMON_POOL) && isMuch(usedNanos, billedNanos)) {
                advice.add(commonPool(usedNanos));
            } else if ((warm || !startsUp) && isLarge.test(usedNanos)) {
                advice.add(new Advice(
                        pool.name(),
                        share(usedNanos, processNanos, cores) + " went to the threads of " + pool.name()
                                + ", outside any call, task or scope.",
                        cureFor(pool.kind()),
                        Map.of()));
            }
        }

        long unexplainedNanos = processNanos - billedNanos - minute.sum(CoreTotals.UNBILLED_CPU);
        if (warm && isLarge.test(unexplainedNanos)) {
            advice.add(new Advice(
                    "cpu",
                    share(unexplainedNanos, processNanos, cores) + " went to threads that cannot be named.",
                    "These are threads that end within a second or so, or those of a native library. Keep short-lived threads in a pool, or name their work with cpu().open().",
                    Map.of()));
        }
        return advice;
    }

    private static boolean isMuch(long strayNanos, long billedNanos) {
        return strayNanos >= STRAY_NANOS && (double) strayNanos >= STRAY_SHARE * (double) billedNanos;
    }

    private static String share(long nanos, long processNanos, double cores) {
        return Formats.percent(Math.min(1, (double) nanos / (double) processNanos)) + " of the " + Formats.number(cores)
                + " cores used in the last minute";
    }

    private static Advice strayWork(String method, String pool, long nanos) {
        return new Advice(
                method,
                "Its calls are answered from the threads of " + pool + ", which used " + Formats.seconds(nanos)
                        + " of CPU in the last minute just before those answers. That CPU is missing from the method's figures.",
                "Take resources.currentCall() in the handler, and run the work on call.executor(pool), or wrap it as in call.function(work).",
                Map.of());
    }

    private static Advice commonPool(long nanos) {
        return new Advice(
                COMMON_POOL,
                "The common pool used " + Formats.seconds(nanos)
                        + " of CPU in the last minute that is not charged to any call. Parallel streams run there, and futures that are given no executor.",
                "To charge it to calls, take resources.currentCall() in the handler. Give futures call.executor(pool), and wrap a parallel stream's steps as in call.function(step).",
                Map.of());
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
