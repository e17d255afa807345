package io.github.rpcresources.autoconfigure.observation;

import io.github.rpcresources.autoconfigure.compat.MicrometerInternals;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.micrometer.core.instrument.binder.grpc.GrpcClientObservationConvention;
import io.micrometer.core.instrument.binder.grpc.ObservationGrpcClientInterceptor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Leads a stream's messages past Micrometer's client interceptor. It is a subclass so that the bean keeps its type. */
final class FastClientInterceptor extends ObservationGrpcClientInterceptor {
    private final ObservationGrpcClientInterceptor stock;
    private final MessageObservers observers;

    FastClientInterceptor(ObservationGrpcClientInterceptor stock, HandledStreams handled) {
        super(MicrometerInternals.registryOf(stock));
        this.stock = stock;
        this.observers = MessageObservers.forClient(MicrometerInternals.registryOf(stock), handled);
    }

    @Override
    public void setCustomConvention(@Nullable GrpcClientObservationConvention convention) {
        stock.setCustomConvention(convention);
    }

    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        if (method.getType() == MethodType.UNARY) {
            return stock.interceptCall(method, options, next);
        }
        InnerChannel channel = new InnerChannel(next);
        ClientCall<Q, R> observed = stock.interceptCall(method, options, channel);
        @SuppressWarnings("unchecked") // It was made for this method.
        InnerCall<Q, R> inner = (InnerCall<Q, R>) channel.made;
        // Micrometer returns the same call if it does not observe it.
        return inner == null || inner == observed ? observed : new OuterCall<>(observed, inner);
    }

    /** Is what Micrometer takes for the next channel, for one call. */
    private final class InnerChannel extends Channel {
        private final Channel next;
        private @Nullable InnerCall<?, ?> made;

        InnerChannel(Channel next) {
            this.next = next;
        }

        @Override
        public <Q, R> ClientCall<Q, R> newCall(MethodDescriptor<Q, R> method, CallOptions options) {
            InnerCall<Q, R> call = new InnerCall<>(next.newCall(method, options), method);
            made = call;
            return call;
        }

        @Override
        public String authority() {
            return next.authority();
        }
    }

    /** Stands between Micrometer and the transport. It is started with the observation current. */
    private final class InnerCall<Q, R> extends SimpleForwardingClientCall<Q, R> {
        private final ClientCall<Q, R> direct;
        private final MethodDescriptor<Q, R> method;
        private @Nullable Listener<R> appListener;
        private @Nullable MessageObserver observer;

        InnerCall(ClientCall<Q, R> direct, MethodDescriptor<Q, R> method) {
            super(direct);
            this.direct = direct;
            this.method = method;
        }

        @Override
        public void start(Listener<R> observed, Metadata headers) {
            Listener<R> listener = observed;
            if (appListener != null) {
                observer = observers.forCurrentObservation(method);
                listener = observer == null ? observed : new BypassListener<>(observed, appListener, observer);
            }
            direct.start(listener, headers);
        }
    }

    /** Stands between the app and Micrometer. */
    private static final class OuterCall<Q, R> extends SimpleForwardingClientCall<Q, R> {
        private final InnerCall<Q, R> inner;
        private final Consumer<Q> send;

        OuterCall(ClientCall<Q, R> observed, InnerCall<Q, R> inner) {
            super(observed);
            this.inner = inner;
            this.send = inner.direct::sendMessage;
        }

        @Override
        public void start(Listener<R> listener, Metadata headers) {
            inner.appListener = listener;
            super.start(listener, headers);
        }

        @Override
        public void sendMessage(Q message) {
            MessageObserver observer = inner.observer;
            if (observer == null) {
                super.sendMessage(message);
            } else {
                observer.sent();
                observer.passInScope(message, send);
            }
        }

        @Override
        public boolean isReady() {
            return inner.direct.isReady();
        }

        @Override
        public void request(int count) {
            inner.direct.request(count);
        }
    }

    private static final class BypassListener<R> extends SimpleForwardingClientCallListener<R> {
        private final ClientCall.Listener<R> direct;
        private final MessageObserver observer;

        BypassListener(ClientCall.Listener<R> observed, ClientCall.Listener<R> direct, MessageObserver observer) {
            super(observed);
            this.direct = direct;
            this.observer = observer;
        }

        @Override
        public void onMessage(R message) {
            observer.received();
            direct.onMessage(message);
        }
    }
}
