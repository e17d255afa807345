package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.call.internal.CallAdmission;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.MethodLimit;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP request's {@link ActiveCall}, as both web stacks use it. Any thread may report any event, any number of times.
 *
 * <p>A thread that works for the request carries the call, but is not one of the call's callbacks, which would keep the
 * slot: a handler may stream from the request's own thread for hours.
 */
final class HttpCall implements CallAdmission.Waiter {
    private final Ledger ledger;
    private final ActiveCall call;
    private final RouteTable.Settings settings;
    private final boolean fairShare;
    private final CompletableFuture<Optional<RefusalReason>> refusal = new CompletableFuture<>();

    HttpCall(Ledger ledger, ActiveCall call, RouteTable.Settings settings, boolean fairShare) {
        this.fairShare = fairShare;
        this.ledger = ledger;
        this.call = call;
        this.settings = settings;
    }

    /** Asks for a slot. The body has not been read, so a waiter holds no bytes. */
    void ask() {
        RefusalReason reason = call.askForSlot(0, this);
        if (reason != null || call.admission().isAdmitted()) {
            refusal.complete(Optional.ofNullable(reason));
        }
    }

    /** Completes as empty once the request has its slot. After a wait, that happens on some other call's thread. */
    CompletableFuture<Optional<RefusalReason>> refusal() {
        return refusal;
    }

    @Override
    public void granted() {
        if (call.admission().takeGrant()) {
            refusal.complete(Optional.empty());
        }
    }

    @Override
    public void refused(RefusalReason reason) {
        if (call.admission().takeRefusal()) {
            refusal.complete(Optional.of(reason));
        }
    }

    @Override
    public void decidedAtOnce() {
        // The thread that asked is the only one to look, and ask() tells it.
    }

    void refuseWaiting(RefusalReason reason) {
        call.admission().refuseWaiting(reason);
    }

    ActiveCall active() {
        return call;
    }

    /** Returns whose share the request waits in, or null with no fair shares. */
    @Nullable
    CallerAccount place() {
        CallerAccount caller = call.caller();
        return fairShare && caller != null ? caller.place() : null;
    }

    Priority priority() {
        return call.priority();
    }

    @Nullable
    MethodLimit limit() {
        return settings.limit();
    }

    boolean keepsSlotWhileStreaming() {
        return settings.slot() == SlotMode.UNTIL_CLOSED;
    }

    /** This thread starts to work for the request. Returns the mark to pass to {@link #exit}. */
    int enter() {
        return ledger.isEnabled()
                ? ledger.biller().enter(call)
                : ledger.biller().carry(call);
    }

    void exit(int mark) {
        ledger.leave(ledger.biller(), mark);
    }

    /** Gives back the slot, or the place in the queue. */
    void release() {
        call.aboutToClose();
        call.close();
    }

    /** The request is over. */
    void finish() {
        call.aboutToClose();
        call.finish();
    }
}
