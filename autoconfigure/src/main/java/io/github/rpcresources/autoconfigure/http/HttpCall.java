package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.call.internal.ActiveRequest;
import io.github.rpcresources.call.internal.CallAdmission;
import io.github.rpcresources.call.internal.StreamTurns;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.MethodLimit;
import io.github.rpcresources.slots.internal.Ticket;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One HTTP request's passage through admission, as both web stacks use it. Any thread may report any event, any number of times. */
final class HttpCall implements CallAdmission.Waiter {
    private final ActiveRequest call;
    private final CallAdmission admission;
    private final RouteTable.Settings settings;
    private final boolean fairShare;
    private final CompletableFuture<Optional<RefusalReason>> refusal = new CompletableFuture<>();

    HttpCall(ActiveRequest call, CallAdmission admission, RouteTable.Settings settings, boolean fairShare) {
        this.fairShare = fairShare;
        this.admission = admission;
        this.call = call;
        this.settings = settings;
    }

    /** Asks for a slot. The body has not been read, so a waiter holds no bytes. */
    void ask() {
        RefusalReason reason = admission.ask(call.priority(), 0, Ticket.NO_DEADLINE, this);
        if (reason != null || admission.isAdmitted()) {
            refusal.complete(Optional.ofNullable(reason));
        }
    }

    /** Completes as empty once the request has its slot. After a wait, that happens on some other call's thread. */
    CompletableFuture<Optional<RefusalReason>> refusal() {
        return refusal;
    }

    @Override
    public void granted() {
        if (admission.takeGrant()) {
            refusal.complete(Optional.empty());
        }
    }

    @Override
    public void refused(RefusalReason reason) {
        if (admission.takeRefusal()) {
            refusal.complete(Optional.of(reason));
        }
    }

    @Override
    public void decidedAtOnce() {
        // The thread that asked is the only one to look, and ask() tells it.
    }

    void refuseWaiting(RefusalReason reason) {
        admission.refuseWaiting(reason);
    }

    ActiveRequest active() {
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

    /** Returns whether the request has a slot that it gives back when it streams or waits. */
    boolean givesSlotBackEarly() {
        return settings.slot() == SlotMode.AUTO;
    }

    /** See {@link CallAdmission#resume}. */
    StreamTurns resume() {
        return admission.resume();
    }

    /** Gives back the slot, or the place in the queue. */
    void release() {
        call.aboutToClose();
        admission.close();
    }

    /** The request has left admission. */
    void finish() {
        call.aboutToClose();
        admission.finish();
    }
}
