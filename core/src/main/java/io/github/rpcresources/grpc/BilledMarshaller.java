package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.batching.internal.MessageInputStream;
import io.github.rpcresources.cpu.internal.AccountStack;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.MethodDescriptor.PrototypeMarshaller;
import io.grpc.MethodDescriptor.ReflectableMarshaller;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerMethodDefinition;
import io.grpc.ServerServiceDefinition;
import io.grpc.ServiceDescriptor;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Bills the parsing of requests to their call. grpc-java parses before any interceptor hears of a message. */
class BilledMarshaller<T> implements Marshaller<T> {
    private final Marshaller<T> marshaller;

    // Set once, before the service is published.
    private @Nullable MethodDescriptor<?, ?> declared;
    private @Nullable MethodDescriptor<?, ?> registered;

    private BilledMarshaller(Marshaller<T> marshaller) {
        this.marshaller = marshaller;
    }

    /** Returns the same service, schemas included, with billed request marshallers. */
    static ServerServiceDefinition applyTo(ServerServiceDefinition service) {
        ServiceDescriptor original = service.getServiceDescriptor();
        List<ServerMethodDefinition<?, ?>> methods = original.getMethods().stream()
                .<ServerMethodDefinition<?, ?>>map(method -> applyTo(service.getMethod(method.getFullMethodName())))
                .toList();
        ServiceDescriptor.Builder descriptor =
                ServiceDescriptor.newBuilder(original.getName()).setSchemaDescriptor(original.getSchemaDescriptor());
        methods.forEach(method -> descriptor.addMethod(method.getMethodDescriptor()));
        ServerServiceDefinition.Builder billed = ServerServiceDefinition.builder(descriptor.build());
        methods.forEach(billed::addMethod);
        return billed.build();
    }

    private static <Q, R> ServerMethodDefinition<Q, R> applyTo(ServerMethodDefinition<Q, R> method) {
        MethodDescriptor<Q, R> original = method.getMethodDescriptor();
        if (original.getRequestMarshaller() instanceof BilledMarshaller) {
            return method;
        }
        BilledMarshaller<Q> marshaller = wrap(original.getRequestMarshaller());
        MethodDescriptor<Q, R> billed =
                original.toBuilder(marshaller, original.getResponseMarshaller()).build();
        marshaller.declared = original;
        marshaller.registered = billed;
        return ServerMethodDefinition.create(
                billed, new DeclaringHandler<>(method.getServerCallHandler(), billed, original));
    }

    /**
     * Returns the descriptor that the app declared. Descriptors compare by identity, and access rules are keyed by
     * them.
     */
    @SuppressWarnings("unchecked") // The two descriptors differ only in this marshaller.
    static <Q, R> MethodDescriptor<Q, R> declared(MethodDescriptor<Q, R> method) {
        return method.getRequestMarshaller() instanceof BilledMarshaller<Q> billed && billed.registered == method
                ? (MethodDescriptor<Q, R>) requireNonNull(billed.declared)
                : method;
    }

    /** Interceptors look for these two interfaces to learn a request's type, so the wrapper keeps them. */
    private static <T> BilledMarshaller<T> wrap(Marshaller<T> marshaller) {
        if (marshaller instanceof PrototypeMarshaller<T> prototype) {
            return new WithPrototype<>(prototype);
        }
        return marshaller instanceof ReflectableMarshaller<T> reflectable
                ? new WithClass<>(reflectable)
                : new BilledMarshaller<>(marshaller);
    }

    @Override
    public final InputStream stream(T value) {
        return marshaller.stream(value);
    }

    @Override
    public final T parse(InputStream request) {
        if (request instanceof MessageInputStream readAhead && readAhead.isBracketed()) {
            // Its whole drain is billed, and its bytes stay for as long as they are kept.
            return marshaller.parse(request);
        }
        TrackedCall<?, ?> call = CallTracer.currentCall();
        if (call == null) {
            return marshaller.parse(request);
        }
        call.messageHasThread();
        if (!call.ledger.isEnabled()) {
            return parse(request, call);
        }
        AccountStack accountStack = call.ledger.accountStack();
        int mark = accountStack.enterCallback(call.active);
        try {
            T parsed = parse(request, call);
            accountStack.exitBriefly(mark); // onMessage is next.
            return parsed;
        } catch (RuntimeException | Error e) {
            accountStack.exit(mark);
            throw e;
        }
    }

    private T parse(InputStream request, TrackedCall<?, ?> call) {
        return call.mayHoldRequests()
                ? BufferedRequestStream.parseToKeep(marshaller, request)
                : marshaller.parse(request);
    }

    private static class WithClass<T> extends BilledMarshaller<T> implements ReflectableMarshaller<T> {
        private final ReflectableMarshaller<T> reflectable;

        WithClass(ReflectableMarshaller<T> marshaller) {
            super(marshaller);
            this.reflectable = marshaller;
        }

        @Override
        public Class<T> getMessageClass() {
            return reflectable.getMessageClass();
        }
    }

    private static final class WithPrototype<T> extends WithClass<T> implements PrototypeMarshaller<T> {
        private final PrototypeMarshaller<T> prototype;

        WithPrototype(PrototypeMarshaller<T> marshaller) {
            super(marshaller);
            this.prototype = marshaller;
        }

        @Override
        public @Nullable T getMessagePrototype() {
            return prototype.getMessagePrototype();
        }
    }

    /** Restores the declared descriptor on a server that lacks our interceptor, which otherwise does that. */
    record DeclaringHandler<Q, R>(
            ServerCallHandler<Q, R> handler, MethodDescriptor<Q, R> billed, MethodDescriptor<Q, R> original)
            implements ServerCallHandler<Q, R> {
        @Override
        public ServerCall.Listener<Q> startCall(ServerCall<Q, R> call, Metadata headers) {
            return handler.startCall(
                    call.getMethodDescriptor() == billed ? new Declared<>(call, original) : call, headers);
        }
    }

    private static final class Declared<Q, R> extends SimpleForwardingServerCall<Q, R> {
        private final MethodDescriptor<Q, R> method;

        Declared(ServerCall<Q, R> call, MethodDescriptor<Q, R> method) {
            super(call);
            this.method = method;
        }

        @Override
        public MethodDescriptor<Q, R> getMethodDescriptor() {
            return method;
        }
    }
}
