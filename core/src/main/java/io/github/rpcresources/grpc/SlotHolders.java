package io.github.rpcresources.grpc;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.Context;
import io.grpc.MethodDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * Finds the slot's holder for which an in-process call is made. That call takes no slot of its own, or holders could
 * fill the pool and then wait for it.
 *
 * <p>The in-process transport makes a call's server stream on the caller's thread or, while the channel connects, on
 * another in the caller's {@code Context}. So on a channel this puts a holder that only the thread knows of there.
 */
final class SlotHolders implements ClientInterceptor {
    private static final Context.Key<ActiveCall> KEY = Context.key("rpc-resources-holder");

    private final Ledger ledger;
    private final DefaultSlotPool pool;

    SlotHolders(Engine engine) {
        this.ledger = engine.ledger();
        this.pool = engine.pools().server();
    }

    /** Returns the holder that this thread or its context works for, if any. */
    @Nullable
    ActiveCall current() {
        ActiveCall carried = ActiveCall.behind(ledger.followed());
        ActiveCall call = carried != null ? carried : inContext();
        return call != null && call.holdsSlotIn(pool) ? call : null;
    }

    private static @Nullable ActiveCall inContext() {
        ActiveCall named = KEY.get();
        TrackedCall<?, ?> served = CallTracer.currentCall();
        return named != null || served == null ? named : served.active;
    }

    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        ActiveCall holder = current();
        if (holder == null || holder == inContext()) {
            return next.newCall(method, options);
        }
        Context named = Context.current().withValue(KEY, holder);
        Context previous = named.attach();
        try {
            return next.newCall(method, options);
        } finally {
            named.detach(previous);
        }
    }
}
