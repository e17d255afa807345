package io.github.rpcresources.internal;

import io.github.rpcresources.batching.internal.Batching;
import io.github.rpcresources.batching.internal.StreamStats;
import io.github.rpcresources.call.internal.JobRegistry;
import io.github.rpcresources.call.internal.MethodRegistry;
import io.github.rpcresources.call.internal.OperationStats;
import io.github.rpcresources.call.internal.RouteRegistry;
import io.github.rpcresources.caps.internal.CallerCaps;
import io.github.rpcresources.caps.internal.CapRegistry;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.OperationAccount;
import io.github.rpcresources.cpu.internal.StrayWork;
import io.github.rpcresources.cpu.internal.ThreadPools;
import io.github.rpcresources.executor.internal.DefaultPriorityExecutor;
import io.github.rpcresources.executor.internal.GroupFigures;
import io.github.rpcresources.executor.internal.GroupHandle;
import io.github.rpcresources.executor.internal.ThrottleReason;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.history.internal.Recorder;
import io.github.rpcresources.metrics.internal.StripedHistogram;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.MethodLimit;
import io.github.rpcresources.slots.internal.PoolFigures;
import io.github.rpcresources.slots.internal.SlotPoolRegistry;
import io.github.rpcresources.spi.Series.Total;
import io.github.rpcresources.streams.internal.Backlogs;
import io.github.rpcresources.streams.internal.MethodBacklogs;
import io.github.rpcresources.streams.internal.StreamLimit;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** Says from which counter of which part each of the {@link CoreTotals} is read. */
final class TotalSources {
    private static final long NONE = -1;

    private TotalSources() {}

    /** Reading the owners' CPU reads the threads' clocks, so it comes before what depends on those. */
    static void trackCpu(Recorder recorder, Ledger ledger) {
        recorder.track(() -> owners(ledger), Map.of(CoreTotals.OWNER_CPU, Long::longValue));
        recorder.track(
                () -> Map.of(CoreTotals.ALL, ledger),
                Map.of(
                        CoreTotals.CPU, all -> all.clocks().processCpuNanos(),
                        CoreTotals.CPU_EACH_SECOND, all -> all.clocks().processCpuNanos(),
                        CoreTotals.BILLED_CPU, Ledger::billedNanos));
        recorder.track(
                () -> byName(ledger.threadPools().all(), ThreadPools.Pool::name),
                Map.of(CoreTotals.UNBILLED_CPU, ThreadPools.Pool::cpuNanos));
        recorder.track(
                () -> byName(ledger.strayWork().all(), StrayWork.OfMethod::name),
                Map.of(CoreTotals.STRAY_CPU, StrayWork.OfMethod::cpuNanos));
    }

    private static Map<String, Long> owners(Ledger ledger) {
        Map<String, Long> owners = new LinkedHashMap<>();
        ledger.nanosByKind().forEach((kind, nanos) -> owners.put(kind.name().toLowerCase(Locale.ROOT), nanos));
        return owners;
    }

    static void trackMethods(Recorder recorder, MethodRegistry methods) {
        recorder.track(
                () -> byName(methods.stats().all(), OperationStats::name),
                Map.of(
                        CoreTotals.METHOD_CPU, TotalSources::cpuNanos,
                        CoreTotals.CALLS, OperationStats::calls,
                        CoreTotals.ABANDONED_CPU, TotalSources::abandonedNanos,
                        CoreTotals.STOPPED, OperationStats::stoppedByBudget,
                        CoreTotals.WOULD_STOP, OperationStats::wouldStop,
                        CoreTotals.OUTLIVED_SLOT, OperationStats::outlivedSlot,
                        CoreTotals.RAN_PAST_LIMIT, OperationStats::ranPastLimit,
                        CoreTotals.MESSAGES, method -> method.streams() ? method.messages() : NONE,
                        CoreTotals.BYTES,
                                method -> method.streams() ? method.traffic().bytes() : NONE,
                        CoreTotals.CLIENT_STREAM_CPU, method -> takesTurns(method) ? cpuNanos(method) : NONE));
        recorder.track(methods::limits, Map.of(CoreTotals.FOUND_METHOD_FULL, MethodLimit::foundFull));
    }

    /** Returns whether pacing would make the method's messages wait for slots. */
    private static boolean takesTurns(OperationStats method) {
        return method.takesAStream() && !MethodRegistry.isHousekeeping(method.name());
    }

    static void trackRoutes(Recorder recorder, RouteRegistry routes) {
        recorder.track(
                () -> byName(routes.rows().all(), OperationStats::name),
                Map.of(CoreTotals.ROUTE_CPU, route -> cpuNanos(route)));
    }

    static void trackJobs(Recorder recorder, JobRegistry jobs) {
        recorder.track(
                () -> byName(jobs.rows().all(), OperationStats::name),
                Map.of(CoreTotals.JOB_CPU, job -> cpuNanos(job)));
    }

    private static long cpuNanos(OperationStats method) {
        OperationAccount account = method.account();
        return account == null ? NONE : account.cpuNanos();
    }

    private static long abandonedNanos(OperationStats method) {
        OperationAccount account = method.account();
        return account == null ? NONE : account.abandonedNanos();
    }

    static void trackCaps(Recorder recorder, CapRegistry caps) {
        recorder.track(
                caps::all,
                Map.of(
                        CoreTotals.OVER_CPU_LIMIT, CallerCaps::refusedForCpu,
                        CoreTotals.OVER_CALLS_PER_SECOND, CallerCaps::refusedForCalls,
                        CoreTotals.HELD_BY_CAP, CallerCaps::held,
                        CoreTotals.PAST_CAP_IN_DRY_RUN, CallerCaps::letThrough));
    }

    static void trackPools(Recorder recorder, SlotPoolRegistry registry) {
        Queue<PoolIntervals> pools = new ConcurrentLinkedQueue<>();
        registry.all().watch(pool -> pools.add(new PoolIntervals(pool)));

        Map<Total, ToLongFunction<PoolFigures>> counts = new HashMap<>();
        counts.put(CoreTotals.ARRIVALS, PoolFigures::arrivals);
        counts.put(CoreTotals.FOUND_FULL, PoolFigures::foundFull);
        counts.put(CoreTotals.WAITED_FOR_THREAD, PoolFigures::waitedForThread);

        CoreTotals.REFUSED.forEach((reason, total) -> counts.put(total, pool -> pool.rejected(reason)));
        counts.put(CoreTotals.POINT_ARRIVALS, PoolFigures::arrivals);
        counts.put(CoreTotals.POINT_WAITED, PoolFigures::waited);
        counts.put(CoreTotals.POINT_REJECTED, PoolFigures::turnedAway);
        counts.put(CoreTotals.POINT_LIMIT, pool -> pool.limit() == null ? NONE : pool.limit());
        recorder.track(() -> byName(pools, each -> each.pool.name(), each -> each.pool.figures()), counts);
        recorder.track(
                registry.server().stats().refusals()::totalsByKey, Map.of(CoreTotals.REFUSED_BY_KEY, Long::longValue));

        recorder.track(
                () -> byName(pools, each -> each.pool.name()),
                Map.of(
                        CoreTotals.OVERDUE_FOR_THREAD,
                        each -> each.pool.stats().threadWaiters().overdue(),
                        CoreTotals.OVERDUE_ROUNDS,
                        each -> each.pool.stats().threadWaiters().overdueRounds(),
                        CoreTotals.POINT_DEPTH,
                        PoolIntervals::nextDepth,
                        CoreTotals.POINT_WAIT_MICROS,
                        PoolIntervals::nextWaitMicros));
    }

    /** A pool's 99th percentiles, from one point to the next. */
    private record PoolIntervals(
            DefaultSlotPool pool, StripedHistogram.Intervals depths, StripedHistogram.Intervals waits) {
        PoolIntervals(DefaultSlotPool pool) {
            this(
                    pool,
                    pool.stats().depth().intervals(),
                    pool.stats().waitNanos().intervals());
        }

        long nextDepth() {
            double found = Objects.requireNonNullElse(depths.next().p99(), 0.0);
            return Math.max(
                    Math.round(found),
                    pool.inUse() + pool.waiting() + pool.stats().threadWaiters().overdue());
        }

        long nextWaitMicros() {
            Double nanos = waits.next().p99();
            return nanos == null ? NONE : Math.round(nanos / 1e3);
        }
    }

    static void trackExecutor(Recorder recorder, DefaultPriorityExecutor executor) {
        recorder.track(
                () -> Map.of(CoreTotals.ALL, executor),
                Map.of(CoreTotals.WORKERS_STALLED, DefaultPriorityExecutor::stalledNanos));

        Map<Total, ToLongFunction<GroupFigures>> counts = new HashMap<>();
        counts.put(CoreTotals.REJECTED_TASKS, GroupFigures::rejected);
        counts.put(CoreTotals.OVERRUNS, GroupFigures::overruns);
        counts.put(CoreTotals.HELD, GroupFigures::throttledNanos);
        CoreTotals.HELD_BY.forEach((reason, total) -> counts.put(total, group -> group.throttledNanos(reason)));
        counts.put(CoreTotals.BEHIND_HEAP, group -> group.throttledNowNanos(ThrottleReason.HEAP_THRESHOLD));
        CoreTotals.STUCK_BY.forEach((reason, total) -> counts.put(total, group -> group.stuckNanos(reason)));
        recorder.track(() -> byName(executor.groups(), GroupHandle::name, GroupHandle::figures), counts);
    }

    static void trackBatching(Recorder recorder, Batching batching) {
        recorder.track(
                () -> Map.of(CoreTotals.ALL, batching), Map.of(CoreTotals.MEMORY_DENIALS, Batching::memoryDenials));
        recorder.track(
                () -> byName(batching.serverStats().all(), StreamStats::name),
                Map.of(CoreTotals.BATCHED_MESSAGES, StreamStats::messagesEitherWay));
    }

    static void trackStreams(Recorder recorder, Backlogs backlogs) {
        recorder.track(
                () -> byName(backlogs.methods(), MethodBacklogs::subject),
                Map.of(
                        CoreTotals.ENDED_BY_MEMORY_LIMIT, method -> method.ended(StreamLimit.MEMORY_LIMIT),
                        CoreTotals.ENDED_BY_STALL_TIMEOUT, method -> method.ended(StreamLimit.STALL_TIMEOUT)));
    }

    private static <T> Map<String, T> byName(Collection<T> subjects, Function<T, String> name) {
        return byName(subjects, name, subject -> subject);
    }

    private static <T, V> Map<String, V> byName(Collection<T> subjects, Function<T, String> name, Function<T, V> read) {
        Map<String, V> byName = new LinkedHashMap<>();
        subjects.forEach(subject -> byName.put(name.apply(subject), read.apply(subject)));
        return byName;
    }
}
