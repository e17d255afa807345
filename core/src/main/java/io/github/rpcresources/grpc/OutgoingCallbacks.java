package io.github.rpcresources.grpc;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.cpu.internal.DefaultWorkContext;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.time.internal.Cause;
import io.github.rpcresources.time.internal.Wait;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import org.jspecify.annotations.Nullable;

/**
 * Runs an outgoing call's callbacks on the account of the call, task or scope that made it, and so with its priority too. A
 * call that is made for none of them is left as it is. From its start to its close, the call that made it counts as waiting for it.
 */
final class OutgoingCallbacks implements ClientInterceptor {
    private final Ledger ledger;

    OutgoingCallbacks(Ledger ledger) {
        this.ledger = ledger;
    }

    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        DefaultWorkContext workContext = currentContext();
        if (workContext == null) {
            return next.newCall(method, options);
        }
        return new SimpleForwardingClientCall<>(next.newCall(method, options)) {
            @Override
            public void start(Listener<R> listener, Metadata headers) {
                ActiveCall maker = ActiveCall.behind(workContext);
                Wait wait = maker == null
                        ? Wait.NONE
                        : maker.time().begin(Cause.of(TimeKind.OUTGOING, method.getFullMethodName()));
                try {
                    super.start(new BilledListener<>(listener, workContext, wait), headers);
                } catch (RuntimeException e) {
                    wait.end();
                    throw e;
                }
            }
        };
    }

    /** The context is all that a thread has if the app moved work there with grpc-java's own means. */
    private @Nullable DefaultWorkContext currentContext() {
        DefaultWorkContext carried = ledger.currentContext();
        TrackedCall<?, ?> served = carried == null ? CallTracer.currentCall() : null;
        return served == null ? carried : served.active.workContext();
    }

    private static final class BilledListener<R> extends ClientCall.Listener<R> {
        private final ClientCall.Listener<R> listener;
        private final DefaultWorkContext workContext;
        private final Wait wait;

        BilledListener(ClientCall.Listener<R> listener, DefaultWorkContext workContext, Wait wait) {
            this.wait = wait;
            this.listener = listener;
            this.workContext = workContext;
        }

        @Override
        public void onHeaders(Metadata headers) {
            workContext.follow(() -> listener.onHeaders(headers));
        }

        @Override
        public void onMessage(R message) {
            workContext.follow(() -> listener.onMessage(message));
        }

        @Override
        public void onReady() {
            workContext.follow(listener::onReady);
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            wait.end();
            workContext.follow(() -> listener.onClose(status, trailers));
        }
    }
}
