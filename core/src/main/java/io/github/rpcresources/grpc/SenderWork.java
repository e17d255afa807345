package io.github.rpcresources.grpc;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.call.internal.CallLife;
import io.github.rpcresources.compat.internal.CallExecutor;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.streams.internal.NotHeld;
import io.github.rpcresources.streams.internal.Sender;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What a sender's thread is doing just now, which decides whether it may wait.
 *
 * @param call the call, request or job that it works for, if any
 * @param callback the served call in whose callback it is, if any, unless that has ended
 */
record SenderWork(@Nullable ActiveCall call, @Nullable TrackedCall<?, ?> callback) {
    static SenderWork ofThisThread(Ledger ledger) {
        ActiveCall call = ActiveCall.behind(ledger.currentContext());
        return call != null
                        && call.life().transport() instanceof TrackedCall<?, ?> served
                        && (call.isInCallbackHere() || served.currentDrain() != null)
                ? new SenderWork(call, served)
                : new SenderWork(call, null);
    }

    /** Returns why the thread may wait for no stream at all. Two ends that both wait in their callbacks would never read again. */
    @Nullable
    NotHeld whyNeverHold(Sender sender) {
        if (!sender.traits().mayBlock()) {
            return NotHeld.MAY_NOT_BLOCK;
        }
        return sender.isInDuplexCallback() || (callback != null && callback.isDuplexWithRequestsToCome())
                ? NotHeld.PEER_MAY_SEND
                : null;
    }

    /** Returns the executor that runs the served callback, if this is one and that is known. */
    @Nullable
    Executor executor() {
        CallExecutor own = callback == null ? null : CallExecutor.of(callback.delegate());
        return own == null ? null : own.shared();
    }

    /** Gives back the slot in which this work runs. Returns what is to take one again, or null if there was none. */
    @Nullable
    CallLife setSlotAside() {
        CallLife claim = call == null ? null : call.claim();
        return call != null && claim != null && claim.setSlotAside(callback != null || call.isInCallbackHere())
                ? claim
                : null;
    }
}
