package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.executor.internal.ExecutorSettings;
import io.github.rpcresources.executor.internal.GroupSettings;
import io.github.rpcresources.executor.internal.ThrottleReason;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.Series;
import io.github.rpcresources.spi.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Names the task groups that refuse tasks, overrun, or never get out from under a limit. An instance judges one group. */
public final class GroupRules {
    private static final double ALWAYS = 0.9;
    private static final double HELD_SHARE_OF_A_SECOND = 0.25;
    private static final long MIN_OBSERVED_NANOS = TimeUnit.SECONDS.toNanos(45);

    /** By then two collections have found the heap still full. */
    private static final long MIN_HEAP_SECONDS = 5;

    private static final long MIN_STUCK_SECONDS = 3;

    private final ExecutorSnapshot.Group group;
    private final String subject;
    private final Settings settings;
    private final Series minute;
    private final SpareCpu cpu;

    private GroupRules(ExecutorSnapshot.Group group, Settings settings, Series minute, SpareCpu cpu) {
        this.group = group;
        this.subject = "group " + group.name();
        this.settings = settings;
        this.minute = minute;
        this.cpu = cpu;
    }

    public static List<Advice> advise(Facts facts) {
        Series minute = facts.series().lastMinute();
        SpareCpu cpu = SpareCpu.of(facts);
        return facts.executor().groups().stream()
                .flatMap(group -> new GroupRules(group, facts.settings(), minute, cpu).findings())
                .toList();
    }

    private Stream<Advice> findings() {
        Optional<Advice> heldBack = stuck().or(this::behindTheHeap).or(this::alwaysHeld);
        return Stream.of(refuses(), overruns(), heldBack).flatMap(Optional::stream);
    }

    private Optional<Advice> refuses() {
        long tasks = minute.get(CoreTotals.REJECTED_TASKS, group.name());
        if (tasks == 0) {
            return Optional.empty();
        }
        return Optional.of(new Advice(
                        subject,
                        "It refused " + tasks + " tasks in the last minute, and has " + group.queued() + " queued.",
                        "Their submitters were told why. If its queue was full, give it more CPU or threads, or for bursts raise rpc-resources.executor.queue-capacity.",
                        Map.of())
                .at(Advice.Level.URGENT));
    }

    private Optional<Advice> overruns() {
        long times = minute.get(CoreTotals.OVERRUNS, group.name());
        if (times == 0) {
            return Optional.empty();
        }
        return Optional.of(new Advice(
                subject,
                "Tasks ran far past what the group was allowed " + times
                        + " times in the last minute, since they do not check in.",
                "Call Tasks.checkpoint() in their loops, or split them into steps with submitResumable(). Until then, neither limits nor RPCs can hold them back while they run.",
                Map.of()));
    }

    /** Only one limit holds a group back at a time. */
    private Optional<Advice> stuck() {
        Reasons<ThrottleReason> stuck = Reasons.of(minute, CoreTotals.STUCK_BY, group.name());
        long seconds = TimeUnit.NANOSECONDS.toSeconds(stuck.sum());
        if (seconds < MIN_STUCK_SECONDS) {
            return Optional.empty();
        }
        String limit = stuck.largest().label();
        return Optional.of(new Advice(
                        subject,
                        "It is stuck: its started tasks have used no CPU for " + seconds + " s, and " + limit
                                + " keeps " + group.queued() + " more queued.",
                        "If they are waiting for tasks that they submitted, have them wait with Tasks.await(future). Otherwise find what they are"
                                + " blocked on in a thread dump, or raise " + property(limit) + ".",
                        Map.of())
                .at(Advice.Level.URGENT));
    }

    private Optional<Advice> behindTheHeap() {
        long seconds = TimeUnit.NANOSECONDS.toSeconds(minute.get(CoreTotals.BEHIND_HEAP, group.name()));
        if (seconds < MIN_HEAP_SECONDS) {
            return Optional.empty();
        }
        return Optional.of(new Advice(
                subject,
                "It has been held back by heap-threshold for " + seconds + " s, and has " + group.queued()
                        + " tasks queued.",
                remedy(ThrottleReason.HEAP_THRESHOLD),
                waitsLongForTheHeap() ? Map.of("executor.heap-wait", "10s") : Map.of()));
    }

    private Optional<Advice> alwaysHeld() {
        if (minute.sinceChangeOf(this::limits).nanos(CoreTotals.HELD) < MIN_OBSERVED_NANOS
                || BusySeconds.of(minute, CoreTotals.HELD, group.name(), HELD_SHARE_OF_A_SECOND)
                                .share()
                        < ALWAYS) {
            return Optional.empty();
        }
        ThrottleReason reason =
                Reasons.of(minute, CoreTotals.HELD_BY, group.name()).largest();
        return Optional.of(new Advice(
                subject,
                "It was held back throughout the last minute, mostly by " + reason.label() + ", and has "
                        + group.queued() + " tasks queued.",
                remedy(reason),
                cpu == SpareCpu.SOME ? looser(reason) : Map.of()));
    }

    private Optional<GroupSettings> limits(Settings under) {
        return ExecutorSettings.of(under).groups().stream()
                .filter(limits -> limits.name().equals(group.name()))
                .findFirst();
    }

    /** Doubles a limit of CPU or of tasks. How much more memory is safe, only the operator knows. */
    private Map<String, String> looser(ThrottleReason reason) {
        String prefix = "executor.groups." + group.name() + ".";
        Double cores = group.cpuLimit();
        Integer tasks = limits(settings).map(GroupSettings::maxConcurrency).orElse(null);
        if (reason == ThrottleReason.CPU_LIMIT && cores != null) {
            return Map.of(prefix + reason.label(), Math.round(2000 * cores) + "m");
        }
        if (reason == ThrottleReason.MAX_CONCURRENCY && tasks != null) {
            return Map.of(prefix + reason.label(), Long.toString(2L * tasks));
        }
        return reason == ThrottleReason.RPCS ? Map.of(prefix + "give-way", "false") : Map.of();
    }

    private String remedy(ThrottleReason reason) {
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
        return ExecutorSettings.of(settings)
                        .heapWait()
                        .compareTo(ExecutorSettings.of(Settings.DEFAULTS).heapWait())
                > 0;
    }

    private String property(String name) {
        return "rpc-resources.executor.groups." + group.name() + "." + name;
    }
}
