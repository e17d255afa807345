package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.executor.internal.DefaultPriorityExecutor;
import io.github.rpcresources.executor.internal.ExecutorSettings;
import io.github.rpcresources.executor.internal.GroupHandle;
import io.github.rpcresources.executor.internal.GroupSettings;
import io.github.rpcresources.executor.internal.ThrottleReason;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Watches one task group for overruns, and for a limit that it never gets out from under. */
final class GroupRules {
    private static final double ALWAYS = 0.9;
    private static final long MIN_OBSERVED_NANOS = TimeUnit.SECONDS.toNanos(45);

    /** By then two collections have found the heap still full. */
    private static final long MIN_HEAP_SECONDS = 5;

    private static final long MIN_STUCK_SECONDS = 3;

    private final GroupHandle group;
    private final DefaultPriorityExecutor executor;
    private final Rate overruns;
    private final Rate rejected;
    private final TimeInState held;
    private final Map<ThrottleReason, Rate> throttledBy = new EnumMap<>(ThrottleReason.class);
    private long lastThrottledNanos;
    private final AtomicLong observedNanos = new AtomicLong();
    private GroupSettings watched;

    GroupRules(GroupHandle group, DefaultPriorityExecutor executor, SlidingWindows windows) {
        this.executor = executor;
        this.group = group;
        this.watched = group.settings();
        this.overruns = windows.rate(() -> group.figures().overruns());
        this.rejected = windows.rate(() -> group.figures().rejected());
        this.held = new TimeInState(windows);
        for (ThrottleReason reason : ThrottleReason.values()) {
            throttledBy.put(reason, windows.rate(() -> group.figures().throttledNanos(reason)));
        }
    }

    void forgetOldLimits() {
        if (!watched.equals(group.settings())) {
            watched = group.settings();
            observedNanos.set(0);
        }
    }

    void observe(long elapsedNanos) {
        long throttledNanos = group.figures().throttledNanos();
        held.observe(throttledNanos - lastThrottledNanos >= elapsedNanos / 4, elapsedNanos);
        lastThrottledNanos = throttledNanos;
        observedNanos.addAndGet(elapsedNanos);
    }

    void advise(Headroom cpu, Consumer<Advice> out) {
        String subject = "group " + group.name();
        if (rejected.growth() > 0) {
            out.accept(
                    new Advice(
                            subject,
                            "It refused " + rejected.growth() + " tasks in the last minute, and has "
                                    + group.figures().queued() + " queued.",
                            "Their submitters were told why. If its queue was full, give it more CPU or threads, or for bursts raise rpc-resources.executor.queue-capacity."));
        }
        if (overruns.growth() > 0) {
            out.accept(
                    new Advice(
                            subject,
                            "Tasks ran far past what the group was allowed " + overruns.growth()
                                    + " times in the last minute, since they do not check in.",
                            "Call Tasks.checkpoint() in their loops, or split them into steps with submitResumable(). Until then, neither limits nor RPCs can hold them back while they run."));
        }
        Optional<Advice> stuck =
                stuck(subject, ThrottleReason.MAX_CONCURRENCY).or(() -> stuck(subject, ThrottleReason.MEMORY_LIMIT));
        long heapSeconds =
                TimeUnit.NANOSECONDS.toSeconds(group.figures().throttledNowNanos(ThrottleReason.HEAP_THRESHOLD));
        if (stuck.isPresent()) {
            out.accept(stuck.get());
        } else if (heapSeconds >= MIN_HEAP_SECONDS) {
            out.accept(new Advice(
                    subject,
                    "It has been held back by heap-threshold for " + heapSeconds + " s, and has "
                            + group.figures().queued() + " tasks queued.",
                    remedy(ThrottleReason.HEAP_THRESHOLD, cpu),
                    waitsLongForTheHeap() ? Map.of("executor.heap-wait", "10s") : Map.of()));
        } else if (observedNanos.get() >= MIN_OBSERVED_NANOS && held.share() >= ALWAYS) {
            ThrottleReason reason = Rate.fastestOf(throttledBy);
            out.accept(new Advice(
                    subject,
                    "It was held back throughout the last minute, mostly by " + reason.label() + ", and has "
                            + group.figures().queued() + " tasks queued.",
                    remedy(reason, cpu),
                    cpu == Headroom.SOME ? looser(reason) : Map.of()));
        }
    }

    private Optional<Advice> stuck(String subject, ThrottleReason limit) {
        long seconds = TimeUnit.NANOSECONDS.toSeconds(group.figures().stuckNanos(limit));
        if (seconds < MIN_STUCK_SECONDS) {
            return Optional.empty();
        }
        return Optional.of(new Advice(
                subject,
                "It is stuck: its started tasks have used no CPU for " + seconds + " s, and " + limit.label()
                        + " keeps " + group.figures().queued() + " more queued.",
                "If they are waiting for tasks that they submitted, have them wait with Tasks.await(future). Otherwise find what they are"
                        + " blocked on in a thread dump, or raise " + property(limit.label()) + "."));
    }

    /** Doubles a limit of CPU or of tasks. How much more memory is safe, only the operator knows. */
    private Map<String, String> looser(ThrottleReason reason) {
        String prefix = "executor.groups." + group.name() + ".";
        Double cores = group.figures().cpuLimit();
        Integer tasks = group.settings().maxConcurrency();
        if (reason == ThrottleReason.CPU_LIMIT && cores != null) {
            return Map.of(prefix + reason.label(), Math.round(2000 * cores) + "m");
        }
        if (reason == ThrottleReason.MAX_CONCURRENCY && tasks != null) {
            return Map.of(prefix + reason.label(), Long.toString(2L * tasks));
        }
        return reason == ThrottleReason.RPCS ? Map.of(prefix + "give-way", "false") : Map.of();
    }

    private String remedy(ThrottleReason reason, Headroom cpu) {
        String ifBehind = "If its work is falling behind, ";
        return switch (reason) {
            case HEAP_THRESHOLD ->
                "Live data is over rpc-resources.executor.heap-threshold. Free some, or enlarge the heap."
                        + (waitsLongForTheHeap()
                                ? " If these tasks would free it, shorten rpc-resources.executor.heap-wait, for example to 10s."
                                : "");
            case EXECUTOR_CPU_LIMIT -> cpu.allow(ifBehind + "raise rpc-resources.executor.cpu-limit.");
            case RPCS ->
                cpu.allow(
                        ifBehind + "set " + property("give-way")
                                + "=false. It gives way above rpc-resources.executor.target-cpu, and while RPCs wait for slots.");
            case CPU_LIMIT, ALLOCATION_PER_SECOND, MEMORY_LIMIT, MAX_CONCURRENCY ->
                cpu.allow(ifBehind + "raise " + property(reason.label()) + ".");
        };
    }

    private boolean waitsLongForTheHeap() {
        return executor.settings().heapWait().compareTo(ExecutorSettings.DEFAULTS.heapWait()) > 0;
    }

    private String property(String name) {
        return "rpc-resources.executor.groups." + group.name() + "." + name;
    }
}
