package io.github.rpcresources.call.internal;

import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.cpu.internal.AccountStack;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.spi.Failure;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.time.internal.Cause;
import io.github.rpcresources.time.internal.ThreadCauses;
import io.github.rpcresources.util.internal.Clocks;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The sampler's part in the time of calls. In each round it looks at a few of the open ones, and about once a second it sweeps them
 * all. Any thread may ask for a call's {@link #stateOf state}, and the rest is for the sampler only.
 */
final class CallSampler {
    private static final int LOOKS_PER_ROUND = 32;
    private static final int LOOKS_PER_OPERATION = 8;
    private static final long SWEEP_EVERY_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long WAITING_AFTER_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long LOST_AFTER_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final Failure LOST = new Failure("REJECTED_BY_EXECUTOR", Failure.Blame.SERVER);

    private final Clocks clocks;
    private final boolean looksAtThreads;
    private final OpenCalls open;
    private final ThreadCauses threads;

    /** The calls that the last sweep found closed by their transports, and still unfinished. */
    private Set<ActiveCall> overdue = Set.of();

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
        sweep();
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
        OperationStats row = 2 * queued > picks.size() ? picks.get(0).call().timedIn() : null;
        if (row != null) {
            row.time().trend().noteQueue(gapNanos);
        }
    }

    private TimeKind sample(ActiveCall call, long nanos, long now) {
        Cause declared = call.declaredWait();
        Cause state = stateOf(
                call,
                declared,
                worker -> threads.sample(call.shownName(), worker.thread(), () -> worker.worksFor(call), now));
        if (!state.equals(declared)) {
            call.countInTime(time -> time.addSample(state, nanos, declared != null));
        }
        return state.kind();
    }

    /** Returns what a call is doing at this moment, without taking a stack. */
    Cause stateOf(ActiveCall call) {
        return stateOf(call, call.declaredWait(), worker -> threads.knownCause(call.shownName(), worker.thread()));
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
     * Posts each call's time so far. It also finishes those whose last callback never comes, as when the app's executor rejects
     * it: their slots have gone back by then.
     */
    private void sweep() {
        Set<ActiveCall> closed = new HashSet<>();
        for (ActiveCall call : open.sweep(CallSampler::mayNeverStart)) {
            post(call);
            if (overdue.contains(call)) {
                call.life().finish();
            } else if (call.expectsFinish()) {
                closed.add(call);
            }
        }
        overdue = closed;
    }

    private static boolean mayNeverStart(ActiveCall call) {
        return call.isUnstarted() && (call.time().isStopped() || isLost(call)) && call.forget();
    }

    private static boolean isLost(ActiveCall call) {
        return call.seemsRejected() && call.ageNanos() >= LOST_AFTER_NANOS;
    }

    /** An RPC that the executor has rejected looks like one that waits for it, until later ones have passed it for a while. */
    private static void post(ActiveCall call) {
        if (isLost(call)) {
            call.countInTime(time -> call.time().concludeAsLost(time, LOST));
        } else if (!call.isUnstarted()
                || call.time().isStopped()
                || (call.isOpen() && call.ageNanos() >= WAITING_AFTER_NANOS)) {
            call.postTimeSoFar();
        }
    }
}
