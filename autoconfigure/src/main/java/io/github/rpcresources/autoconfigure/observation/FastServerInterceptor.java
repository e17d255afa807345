package io.github.rpcresources.autoconfigure.observation;

import io.github.rpcresources.autoconfigure.compat.MicrometerInternals;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.micrometer.core.instrument.binder.grpc.GrpcServerObservationConvention;
import io.micrometer.core.instrument.binder.grpc.ObservationGrpcServerInterceptor;
import io.micrometer.observation.Observation;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Leads a stream's messages past Micrometer's server interceptor. It is a subclass so that the bean keeps its type. */
final class FastServerInterceptor extends ObservationGrpcServerInterceptor {
    private final ObservationGrpcServerInterceptor stock;
    private final MessageObservers observers;

    FastServerInterceptor(ObservationGrpcServerInterceptor stock, HandledStreams handled) {
        super(MicrometerInternals.registryOf(stock));
        this.stock = stock;
        this.observers = MessageObservers.forServer(MicrometerInternals.registryOf(stock), handled);
    }

    @Override
    public void setCustomConvention(@Nullable GrpcServerObservationConvention convention) {
        stock.setCustomConvention(convention);
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        if (call.getMethodDescriptor().getType() == MethodType.UNARY) {
            return stock.interceptCall(call, headers, next);
        }
        BypassHandler<Q, R> bypass = new BypassHandler<>(call, next);
        return bypass.around(stock.interceptCall(call, headers, bypass));
    }

    /** Is what Micrometer takes for the next handler, and so learns both ends of its wrappers. */
    private final class BypassHandler<Q, R> implements ServerCallHandler<Q, R> {
        private final ServerCall<Q, R> call;
        private final ServerCallHandler<Q, R> next;
        private final @Nullable Observation outer = observers.current();
        private @Nullable MessageObserver observer;
        private ServerCall.@Nullable Listener<Q> listener;

        BypassHandler(ServerCall<Q, R> call, ServerCallHandler<Q, R> next) {
            this.call = call;
            this.next = next;
        }

        @Override
        public ServerCall.Listener<Q> startCall(ServerCall<Q, R> observed, Metadata headers) {
            // Micrometer passes on the same call if it does not observe it. Its 1.12.0 does not make the call's
            // observation current here.
            observer = observed == call || observers.current() == outer
                    ? null
                    : observers.forCurrentObservation(call.getMethodDescriptor());
            listener =
                    next.startCall(observer == null ? observed : new BypassCall<>(observed, call, observer), headers);
            return listener;
        }

        ServerCall.Listener<Q> around(ServerCall.Listener<Q> observed) {
            return observer == null || listener == null ? observed : new BypassListener<>(observed, listener, observer);
        }
    }

    private static final class BypassCall<Q, R> extends SimpleForwardingServerCall<Q, R> {
        private final ServerCall<Q, R> direct;
        private final MessageObserver observer;

        BypassCall(ServerCall<Q, R> observed, ServerCall<Q, R> direct, MessageObserver observer) {
            super(observed);
            this.direct = direct;
            this.observer = observer;
        }

        @Override
        public void sendMessage(R message) {
            observer.sent();
            direct.sendMessage(message);
        }

        @Override
        public boolean isReady() {
            return direct.isReady();
        }

        @Override
        public void request(int count) {
            direct.request(count);
        }
    }

    private static final class BypassListener<Q> extends SimpleForwardingServerCallListener<Q> {
        private final Consumer<Q> direct;
        private final MessageObserver observer;

        BypassListener(ServerCall.Listener<Q> observed, ServerCall.Listener<Q> direct, MessageObserver observer) {
            super(observed);
            this.direct = direct::onMessage;
            this.observer = observer;
        }

        @Override
        public void onMessage(Q message) {
            observer.received();
            try {
                observer.passInScope(message, direct);
            } catch (Exception e) {
                observer.failed(e);
                throw e;
            }
        }
    }
}
