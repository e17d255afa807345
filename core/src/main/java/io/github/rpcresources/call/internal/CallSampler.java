package io.github.rpcresources.call.internal;

import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.cpu.internal.AccountStack;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.time.internal.Cause;
import io.github.rpcresources.time.internal.ThreadCauses;
import io.github.rpcresources.util.internal.Clocks;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The sampler's part in the time of calls. In each round it looks at a few of the open ones, and about once a second it sweeps them
 * all. Any thread may ask for a call's {@link #stateOf state}, and the rest is for the sampler only.
 */
final class CallSampler {
    private static final int LOOKS_PER_ROUND = 32;
    private static final int LOOKS_PER_OPERATION = 8;
    private static final long SWEEP_EVERY_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Among very many, old calls take turns at being swept. */
    private static final int OLD_CALLS_PER_SWEEP = 1000;

    private static final int MAX_TURNS = 10;
    private static final long OLD_AFTER_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Clocks clocks;
    private final boolean looksAtThreads;
    private final OpenCalls open;
    private final ThreadCauses threads;

    private int sweeps;
    private long sweptAtNanos;

    /** By a clock that stands still in the garbage collector's pauses, which are measured. */
    private long lookedAtNanos;

    CallSampler(Ledger ledger, OpenCalls open, ThreadCauses threads) {
        this.clocks = ledger.clocks();
        this.looksAtThreads = ledger.isEnabled();
        this.open = open;
        this.threads = threads;
        this.sweptAtNanos = clocks.nanoTime();
        this.lookedAtNanos = sweptAtNanos - clocks.gcPausedNanos();
    }

    /** Does one round, and returns whether that included a sweep. */
    boolean tick() {
        clocks.rereadGcPauses();
        long now = clocks.nanoTime();
        long gapNanos = Math.max(0, now - clocks.gcPausedNanos() - lookedAtNanos);
        lookedAtNanos += gapNanos;
        for (List<OpenCalls.Pick> picks : open.pick(LOOKS_PER_ROUND, LOOKS_PER_OPERATION, any -> true)) {
            look(picks, gapNanos, now);
        }
        threads.endRound();
        if (now - sweptAtNanos < SWEEP_EVERY_NANOS) {
            return false;
        }
        sweptAtNanos = now;
        sweep(now);
        threads.forgetOldExplanations(now);
        return true;
    }

    private void look(List<OpenCalls.Pick> picks, long gapNanos, long now) {
        int queued = 0;
        for (OpenCalls.Pick pick : picks) {
            TimeKind kind = sample(pick.call(), (long) (gapNanos * pick.weight()), now);
            boolean lacksACore = kind == TimeKind.CPU && picks.size() * pick.weight() > 2 * clocks.availableCores();
            queued += Cause.isQueueing(kind) || lacksACore ? 1 : 0;
        }
        OperationStats row =
                2 * queued > picks.size() ? picks.get(0).call().watch().timedIn() : null;
        if (row != null) {
            row.time().trend().noteQueue(gapNanos);
        }
    }

    private TimeKind sample(ActiveCall call, long nanos, long now) {
        Cause declared = call.watch().declaredWait();
        Cause state = stateOf(
                call,
                declared,
                worker -> threads.sample(call.watch().name(), worker.thread(), () -> worker.worksFor(call), now));
        if (!state.equals(declared)) {
            call.watch().count(time -> time.addSample(state, nanos, declared != null));
        }
        return state.kind();
    }

    /** Returns what a call is doing at this moment, without taking a stack. */
    Cause stateOf(ActiveCall call) {
        return stateOf(
                call,
                call.watch().declaredWait(),
                worker -> threads.knownCause(call.watch().name(), worker.thread()));
    }

    /**
     * A thread that only waits for some future says little, so then another of the call's threads decides, or an outgoing call
     * that it has open.
     */
    private Cause stateOf(ActiveCall call, @Nullable Cause declared, Function<AccountStack, Cause> look) {
        if (declared != null && declared.kind() != TimeKind.OUTGOING) {
            return declared;
        }
        Cause vague = null;
        for (AccountStack worker : looksAtThreads ? call.workers() : List.<AccountStack>of()) {
            Cause cause = look.apply(worker);
            if (cause.kind() != TimeKind.OTHER && cause.kind() != TimeKind.OUTGOING) {
                return cause;
            }
            vague = vague == null || cause.kind() == TimeKind.OUTGOING ? cause : vague;
        }
        return declared != null ? declared : requireNonNullElse(vague, Cause.of(TimeKind.OTHER));
    }

    /**
     * Posts each call's time so far, and lets go of those that are over.
     */
    private void sweep(long now) {
        int turns = Math.min(1 + open.count() / OLD_CALLS_PER_SWEEP, MAX_TURNS);
        int turn = sweeps++;
        Predicate<ActiveCall> isDue =
                call -> now - call.startNanos() < OLD_AFTER_NANOS || Math.floorMod(call.hashCode() + turn, turns) == 0;
        open.sweep(isDue).forEach(call -> call.watch().visit());
    }
}
