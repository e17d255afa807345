package io.github.rpcresources.time.internal;

import io.github.rpcresources.compat.internal.ThreadStack;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.util.internal.Clocks;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Says what threads are waiting for, from as few stacks as will do.
 *
 * <p>Taking a stack costs a hundred times as much as a {@link Sighting}, and on Java 17 it pauses every thread. But the calls of one
 * operation that look alike mostly wait at the same place. So one stack <em>explains</em> all such sightings, until another is
 * taken. A round takes at most one, for the sighting whose explanation is oldest, and then rests in proportion to its cost. Where
 * that would be a long pause, each sighting is explained only once.
 *
 * <p>Any thread may ask for a {@link #knownCause}. The rest is for the sampler only.
 */
public final class ThreadCauses {
    private static final int REST_FACTOR = 300;

    /** Rest that was not needed is saved up to this much, so that the first sightings of an incident are explained at once. */
    private static final long MAX_SAVED_NANOS = TimeUnit.SECONDS.toNanos(15);

    /** A stack that took longer met a stall of the whole process. */
    private static final long MAX_COST_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** An explanation stands for this many times its cost, unless its sighting is vague. */
    private static final int KEEP_FACTOR = 3000;

    private static final long MAX_KEEP_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long FORGET_AFTER_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** Names who holds the lock that a thread waits for, or returns null. */
    @FunctionalInterface
    public interface Holders {
        @Nullable
        String nameOf(Thread waiter, ThreadStack stack);
    }

    private record Key(String operation, Sighting sighting) {}

    private record Explanation(Cause cause, long dueAtNanos) {}

    private record Candidate(Key key, Thread thread, BooleanSupplier isStillAtIt, long overdueNanos) {}

    private final Clocks clocks;
    private final WaitFrames frames;
    private final Holders holders;
    private final Map<Key, Explanation> explanations = new ConcurrentHashMap<>();
    private @Nullable Candidate candidate;
    private long restUntilNanos;

    public ThreadCauses(Clocks clocks, WaitFrames frames, Holders holders) {
        this.clocks = clocks;
        this.frames = frames;
        this.holders = holders;
        this.restUntilNanos = clocks.nanoTime() - MAX_SAVED_NANOS;
    }

    /** Returns what a thread that works for a call of the operation is doing, by the explanations that there are. */
    public Cause knownCause(String operation, Thread thread) {
        Sighting sighting = Sighting.of(thread);
        return causeBy(explanations.get(new Key(operation, sighting)), sighting);
    }

    private static Cause causeBy(@Nullable Explanation known, Sighting sighting) {
        return known == null ? sighting.plainCause() : known.cause;
    }

    /**
     * Like {@link #knownCause}, and offers the thread for this round's stack.
     *
     * @param isStillAtIt whether the thread still works for that call
     */
    public Cause sample(String operation, Thread thread, BooleanSupplier isStillAtIt, long now) {
        var key = new Key(operation, Sighting.of(thread));
        Explanation known = explanations.get(key);
        long overdueNanos = known == null ? Long.MAX_VALUE : now - known.dueAtNanos;
        if (!key.sighting.isPlain()
                && overdueNanos >= 0
                && (candidate == null || overdueNanos > candidate.overdueNanos)) {
            candidate = new Candidate(key, thread, isStillAtIt, overdueNanos);
        }
        return causeBy(known, key.sighting);
    }

    /** Takes the round's stack, if one is wanted and the rest is over. */
    public void endRound() {
        Candidate chosen = candidate;
        candidate = null;
        long start = clocks.nanoTime();
        if (chosen == null || start - restUntilNanos < 0) {
            return;
        }
        Explanation known = explanations.get(chosen.key);
        if (known != null && ThreadStack.isDisruptive()) {
            explanations.put(chosen.key, new Explanation(known.cause, start + MAX_KEEP_NANOS));
            return;
        }
        long costBefore = costClock();
        Cause cause = explain(chosen);
        long end = clocks.nanoTime();
        long costNanos = Math.max(0, Math.min(costClock() - costBefore, MAX_COST_NANOS));
        restUntilNanos = start - Math.min(start - restUntilNanos, MAX_SAVED_NANOS) + costNanos * REST_FACTOR;
        if (cause != null) {
            long keepNanos = chosen.key.sighting.isVague() ? 0 : Math.min(costNanos * KEEP_FACTOR, MAX_KEEP_NANOS);
            explanations.put(chosen.key, new Explanation(cause, end + keepNanos));
        }
    }

    /**
     * A stack that pauses every thread costs the app as long as it lasts. Any other costs only its CPU. To count the sampler's wait
     * for a core too would have it rest longest in an overload, just when its explanations are needed.
     */
    private long costClock() {
        long cpuNanos = ThreadStack.pausesEveryThread() ? -1 : clocks.threadCpuNanos();
        return cpuNanos >= 0 ? cpuNanos : clocks.nanoTime() - clocks.gcPausedNanos();
    }

    /** Returns null if the thread has moved on. */
    private @Nullable Cause explain(Candidate chosen) {
        ThreadStack stack = ThreadStack.of(chosen.thread);
        if (stack.frames().isEmpty()
                || !chosen.key.sighting.equals(Sighting.of(chosen.thread))
                || !chosen.isStillAtIt.getAsBoolean()) {
            return null;
        }
        Cause cause = frames.causeOf(chosen.key.sighting, stack);
        return cause.kind() == TimeKind.LOCK
                ? new Cause(TimeKind.LOCK, cause.name(), holders.nameOf(chosen.thread, stack))
                : cause;
    }

    public void forgetOldExplanations(long now) {
        explanations.values().removeIf(known -> now - known.dueAtNanos > FORGET_AFTER_NANOS);
    }
}
