package io.github.rpcresources.call.internal;

import io.github.rpcresources.compat.internal.VirtualThreads;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.Ticket;
import io.github.rpcresources.spi.Admission;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/**
 * A slot that a transport takes and gives back by hand, as for a request that may stream on long after its work is done. It
 * is a {@link CallLife} of its own that has no callbacks, so closing it frees the slot at once and leaves the call open.
 */
final class DefaultAdmission implements Admission, CallLife.WaitListener {
    private final ActiveCall call;
    private final CallLife pass;
    private final DefaultCalls calls;
    private final CompletableFuture<Optional<RefusalReason>> refusal = new CompletableFuture<>();

    /** Set before the call asks. */
    private boolean blocksVirtualThread;

    private volatile boolean waited;

    DefaultAdmission(ActiveCall call, CallLife pass) {
        this.call = call;
        this.pass = pass;
        this.calls = call.calls();
    }

    /** The request has not been read, so a waiter holds no bytes. */
    @Override
    public void ask() {
        RefusalReason reason = pass.ask(0, Ticket.NO_DEADLINE, this);
        if (reason != null || pass.isAdmitted()) {
            refusal.complete(Optional.ofNullable(reason));
        }
    }

    @Override
    public void askToBlock() {
        blocksVirtualThread = VirtualThreads.isVirtual(Thread.currentThread());
        pass.cameAfter(calls.threads().waitOfRequest(blocksVirtualThread));
        ask();
    }

    @Override
    public CompletableFuture<Optional<RefusalReason>> refusal() {
        return refusal;
    }

    @Override
    public Optional<RefusalReason> await(int maxBlocked) {
        Optional<RefusalReason> outcome = refusal.isDone()
                ? refusal.join()
                : calls.blockedWaiters().await(pass, pass.line(), refusal, maxBlocked);
        if (outcome.isPresent()) {
            return outcome;
        }
        if (blocksVirtualThread && waited && calls.threads().mustStepAside()) {
            LockSupport.parkNanos(CallThreads.ASIDE_NANOS);
            calls.threads().steppedAside();
        }
        pass.resumed();
        return outcome;
    }

    @Override
    public void granted() {
        waited = true;
        if (!pass.takeGrant()) {
            return;
        }
        if (blocksVirtualThread) {
            // Woken from a carrier, it would join that carrier's own queue, and go ahead of all new requests.
            calls.handOver().execute(() -> refusal.complete(Optional.empty()));
        } else {
            refusal.complete(Optional.empty());
        }
    }

    @Override
    public void refused(RefusalReason reason) {
        if (pass.takeRefusal()) {
            refusal.complete(Optional.of(reason));
        }
    }

    @Override
    public void decidedAtOnce() {
        // The thread that asked is the only one to look, and ask() tells it.
    }

    @Override
    public void release() {
        call.settle();
        pass.close();
    }

    @Override
    public CompletableFuture<Runnable> regain() {
        var regained = new CompletableFuture<Runnable>();
        StreamTurns turns = pass.resume();
        Priority priority = call.priority();
        Runnable whenHeld = () -> regained.complete(turns::end);
        if (turns.tryTake(priority)) {
            whenHeld.run();
        } else {
            turns.await(priority, whenHeld);
        }
        return regained;
    }
}
