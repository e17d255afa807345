package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.executor.internal.Group;
import io.github.rpcresources.executor.internal.HoldReason;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.Windows;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Watches one task group for overruns, and for a limit that it never gets out from under. */
final class GroupRules {
    private static final double ALWAYS = 0.9;
    private static final long MIN_OBSERVED_NANOS = TimeUnit.SECONDS.toNanos(45);

    private final Group group;
    private final Rate overruns;
    private final Spell held;
    private final Map<HoldReason, Rate> heldBy = new EnumMap<>(HoldReason.class);
    private long lastHeldNanos;
    private volatile long observedNanos;

    GroupRules(Group group, Windows windows) {
        this.group = group;
        this.overruns = windows.rate(group::overruns);
        this.held = new Spell(windows);
        for (HoldReason reason : HoldReason.values()) {
            heldBy.put(reason, windows.rate(() -> group.heldNanos(reason)));
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the sampler writes.
    void observe(long elapsedNanos) {
        long heldNanos =
                Arrays.stream(HoldReason.values()).mapToLong(group::heldNanos).sum();
        held.observe(heldNanos - lastHeldNanos >= elapsedNanos / 4, elapsedNanos);
        lastHeldNanos = heldNanos;
        observedNanos += elapsedNanos;
    }

    void advise(Headroom cpu, Consumer<Advice> out) {
        String subject = "group " + group.name();
        if (overruns.growth() > 0) {
            out.accept(
                    new Advice(
                            subject,
                            "Tasks ran far past what the group was allowed " + overruns.growth()
                                    + " times in the last minute, since they do not check in.",
                            "Call Tasks.checkpoint() in their loops, or split them into steps with submitResumable(). Until then, neither limits nor RPCs can hold them back while they run."));
        }
        if (observedNanos >= MIN_OBSERVED_NANOS && held.share() >= ALWAYS) {
            HoldReason reason = Collections.max(
                            heldBy.entrySet(),
                            Comparator.comparingLong(entry -> entry.getValue().growth()))
                    .getKey();
            out.accept(new Advice(
                    subject,
                    "It was held back throughout the last minute, mostly by " + reason.label() + ", and has "
                            + group.queued() + " tasks queued.",
                    remedy(reason, cpu)));
        }
    }

    private String remedy(HoldReason reason, Headroom cpu) {
        String ifBehind = "If its work is falling behind, ";
        return switch (reason) {
            case HEAP_THRESHOLD ->
                "Live data is over rpc-resources.executor.heap-threshold. Free some, or enlarge the heap.";
            case EXECUTOR_CPU_LIMIT -> cpu.allow(ifBehind + "raise rpc-resources.executor.cpu-limit.");
            case RPCS ->
                cpu.allow(
                        ifBehind + "set " + property("give-way")
                                + "=false. It gives way above rpc-resources.executor.target-cpu, and while RPCs wait for slots.");
            case CPU_LIMIT, ALLOCATION_PER_SECOND, MEMORY_LIMIT, MAX_CONCURRENCY ->
                cpu.allow(ifBehind + "raise " + property(reason.label()) + ".");
        };
    }

    private String property(String name) {
        return "rpc-resources.executor.groups." + group.name() + "." + name;
    }
}
