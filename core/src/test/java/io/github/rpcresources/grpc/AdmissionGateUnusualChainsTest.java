package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.grpc.CallOptions;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Interceptors that start a call twice, and handlers that hide a chain. The server has one slot.
 *
 * <p>It also covers {@code HandlerChains} and {@code WrappedHandlers}.
 */
class AdmissionGateUnusualChainsTest {
    private static final MethodDescriptor<byte[], byte[]> HOLD = Rpc.method("Hold", MethodType.UNARY);
    private static final Metadata.Key<String> TOKEN = Rpc.key("token");

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final BlockingQueue<ServerCall<byte[], byte[]>> holders = new LinkedBlockingQueue<>();
    private final AtomicInteger runs = new AtomicInteger();
    private final List<String> steps = new CopyOnWriteArrayList<>();
    private GrpcResources grpc;

    /** Where an interceptor that retries is. */
    enum Place {
        OUTSIDE_OURS,
        BEFORE_ADMISSION,
        ON_A_SERVICE_THAT_LACKS_ADMISSION
    }

    /** How a handler keeps the chain that it hides. */
    enum Wrapper {
        FIELD,
        INPUT_STREAMS,
        SUPPLIER
    }

    private void configure(int queueCapacity) {
        rpc.stock = true; // Wired by hand, as the Spring stacks are.
        rpc.resources = rpc.settings
                .slots(slots -> slots.limit(1).queueCapacity(queueCapacity).maxWait(Duration.ofMinutes(1)))
                .build();
        grpc = GrpcResources.of(rpc.resources).withPriorityResolver((call, headers, configured) -> {
            steps.add("resolved");
            return configured;
        });
        rpc.serverSetup = server ->
                server.addStreamTracerFactory(grpc.serverTracerFactory()).intercept(grpc.serverInterceptor());
        rpc.serve(HOLD, Rpc.afterHalfClose(holders::add));
    }

    private static ServerServiceDefinition service(
            MethodDescriptor<byte[], byte[]> method, ServerCallHandler<byte[], byte[]> handler) {
        return ServerServiceDefinition.builder(Rpc.SERVICE)
                .addMethod(method, handler)
                .build();
    }

    @SuppressWarnings("unchecked")
    private static ServerCallHandler<byte[], byte[]> handlerOf(ServerServiceDefinition service) {
        return (ServerCallHandler<byte[], byte[]>)
                service.getMethods().iterator().next().getServerCallHandler();
    }

    private void takeTheSlot() {
        eventually(() -> rpc.pool().inUse() == 0);
        rpc.call(HOLD);
        eventually(() -> holders.size() == 1);
    }

    private void startRetrying(MethodDescriptor<byte[], byte[]> method, Place place, boolean startsBothAtOnce) {
        ServerInterceptor retry = new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                return call.getMethodDescriptor().equals(method)
                        ? new Retry<>(call, headers, next, startsBothAtOnce)
                        : next.startCall(call, headers);
            }
        };
        ServerServiceDefinition bare = service(method, Rpc.afterHalfClose(call -> {
            if (runs.incrementAndGet() % 2 == 1 && !startsBothAtOnce) {
                call.close(Status.ABORTED, new Metadata());
            } else {
                Rpc.answer(call);
            }
        }));
        rpc.serve(
                method,
                handlerOf(
                        switch (place) {
                            case OUTSIDE_OURS -> ServerInterceptors.intercept(bare, grpc.admissionInterceptor());
                            case BEFORE_ADMISSION ->
                                ServerInterceptors.intercept(bare, grpc.admissionInterceptor(), retry);
                            case ON_A_SERVICE_THAT_LACKS_ADMISSION -> ServerInterceptors.intercept(bare, retry);
                        }));
        if (place == Place.OUTSIDE_OURS) {
            rpc.afterWiring = server -> server.intercept(retry);
        }
        rpc.start();
    }

    @ParameterizedTest
    @CsvSource({
        "UNARY,OUTSIDE_OURS",
        "UNARY,BEFORE_ADMISSION",
        "UNARY,ON_A_SERVICE_THAT_LACKS_ADMISSION",
        "BIDI_STREAMING,OUTSIDE_OURS",
        "BIDI_STREAMING,BEFORE_ADMISSION",
        "BIDI_STREAMING,ON_A_SERVICE_THAT_LACKS_ADMISSION"
    })
    void theLimitHoldsAfterARetryAndARetriedRefusalIsRefused(MethodType type, Place place) {
        MethodDescriptor<byte[], byte[]> method = Rpc.ofType(type);
        configure(place == Place.OUTSIDE_OURS ? 1 : 0);
        startRetrying(method, place, false);
        assertThat(rpc.call(method).code()).isEqualTo(Status.Code.OK);
        assertThat(runs).hasValue(2);

        takeTheSlot();
        if (place == Place.OUTSIDE_OURS) {
            rpc.call(HOLD);
            eventually(() -> rpc.pool().waiting() == 1);
        }

        assertThat(rpc.call(method).code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(runs).hasValue(2);
    }

    @ParameterizedTest
    @CsvSource({
        "UNARY,BEFORE_ADMISSION",
        "UNARY,ON_A_SERVICE_THAT_LACKS_ADMISSION",
        "BIDI_STREAMING,BEFORE_ADMISSION",
        "BIDI_STREAMING,ON_A_SERVICE_THAT_LACKS_ADMISSION"
    })
    void aSecondStartWaitsForTheSlot(MethodType type, Place place) {
        configure(1);
        startRetrying(Rpc.ofType(type), place, true);
        takeTheSlot();

        Exchange call = rpc.call(Rpc.ofType(type));
        eventually(() -> rpc.pool().waiting() == 1);
        assertThat(runs).hasValue(0);
        Rpc.answer(holders.remove());

        assertThat(call.code()).isEqualTo(Status.Code.OK);
        eventually(() -> rpc.pool().inUse() == 0);
    }

    @ParameterizedTest
    @CsvSource({
        "UNARY,FIELD,true",
        "UNARY,INPUT_STREAMS,true",
        "UNARY,SUPPLIER,true",
        "UNARY,FIELD,false",
        "UNARY,SUPPLIER,false",
        "BIDI_STREAMING,FIELD,true",
        "BIDI_STREAMING,INPUT_STREAMS,true",
        "BIDI_STREAMING,SUPPLIER,true"
    })
    void hiddenAuthenticationComesFirstAndTheLimitHolds(MethodType type, Wrapper wrapper, boolean hidesAdmissionToo) {
        MethodDescriptor<byte[], byte[]> method = Rpc.ofType(type);
        configure(0);
        ServerServiceDefinition bare = service(method, Rpc.answering(runs::incrementAndGet));
        ServerServiceDefinition chain = ServerInterceptors.intercept(
                hidesAdmissionToo ? ServerInterceptors.intercept(bare, grpc.admissionInterceptor()) : bare,
                new Authentication());
        rpc.serve(method, hide(chain, wrapper)).start();
        if (wrapper == Wrapper.SUPPLIER && !type.clientSendsOneMessage()) {
            // Only a call can show what this hides.
            assertThat(rpc.call(method, CallOptions.DEFAULT, Rpc.header(TOKEN.name(), "good"))
                            .code())
                    .isEqualTo(Status.Code.OK);
            runs.set(0);
        }
        takeTheSlot();
        steps.clear();

        assertThat(rpc.call(method).code()).isEqualTo(Status.Code.UNAUTHENTICATED);
        assertThat(steps).isEmpty();
        Supplier<Status.Code> withAToken = () -> rpc.call(method, CallOptions.DEFAULT, Rpc.header(TOKEN.name(), "good"))
                .code();
        assertThat(withAToken.get()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(steps).containsExactly("authenticated", "resolved");
        assertThat(runs).hasValue(0);

        Rpc.answer(holders.remove());
        eventually(() -> rpc.pool().inUse() == 0);
        assertThat(withAToken.get()).isEqualTo(Status.Code.OK);
    }

    @ParameterizedTest
    @CsvSource({"UNARY", "BIDI_STREAMING"})
    void theLimitHoldsForAHandlerThatRoutesPastTheChainThatHasAdmission(MethodType type) {
        MethodDescriptor<byte[], byte[]> method = Rpc.ofType(type);
        configure(0);
        ServerCallHandler<byte[], byte[]> bare = Rpc.answering(runs::incrementAndGet);
        ServerCallHandler<byte[], byte[]> usual =
                handlerOf(ServerInterceptors.intercept(service(method, bare), grpc.admissionInterceptor()));
        Map<String, ServerCallHandler<byte[], byte[]>> routes = Map.of("plain", bare);
        rpc.serve(method, (call, headers) -> routes.getOrDefault("plain", usual).startCall(call, headers))
                .start();
        takeTheSlot();

        assertThat(rpc.call(method).code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(runs).hasValue(0);
    }

    @Test
    void everyStartOfACallThatIsRetriedSeveralTimesEnds() {
        configure(1);
        ServerInterceptor thrice = new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                for (int i = 0; i < 2; i++) {
                    var unused = next.startCall(call, new Metadata());
                }
                return next.startCall(call, headers);
            }
        };
        rpc.afterWiring = server -> server.intercept(thrice);
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(Rpc::answer)).start();

        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);

        assertThat(rpc.settledFigures(Rpc.UNARY).calls()).isEqualTo(3);
    }

    private static ServerCallHandler<byte[], byte[]> hide(ServerServiceDefinition chain, Wrapper wrapper) {
        ServerCallHandler<byte[], byte[]> handler = handlerOf(chain);
        Supplier<ServerCallHandler<byte[], byte[]>> supplier = () -> handler;
        return switch (wrapper) {
            case FIELD -> (call, headers) -> handler.startCall(call, headers);
            case INPUT_STREAMS -> handlerOf(ServerInterceptors.useMarshalledMessages(chain, Rpc.BYTES));
            case SUPPLIER -> (call, headers) -> supplier.get().startCall(call, headers);
        };
    }

    private final class Authentication implements ServerInterceptor {
        @Override
        public <Q, R> ServerCall.Listener<Q> interceptCall(
                ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
            if (!headers.containsKey(TOKEN)) {
                call.close(Status.UNAUTHENTICATED, new Metadata());
                return new ServerCall.Listener<>() {};
            }
            steps.add("authenticated");
            return next.startCall(call, headers);
        }
    }

    /** Starts the call again when its first start fails, or at once, and gives the second start all that came so far. */
    private static final class Retry<Q, R> extends ServerCall.Listener<Q> {
        private final List<Consumer<ServerCall.Listener<Q>>> callbacks = new CopyOnWriteArrayList<>();
        private volatile ServerCall.Listener<Q> current;

        Retry(ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next, boolean atOnce) {
            Runnable again = () -> {
                ServerCall.Listener<Q> second = next.startCall(call, headers);
                current = second;
                callbacks.forEach(callback -> callback.accept(second));
            };
            ServerCall.Listener<Q> first = next.startCall(
                    new SimpleForwardingServerCall<>(call) {
                        @Override
                        public void close(Status status, Metadata trailers) {
                            again.run();
                        }
                    },
                    headers);
            if (atOnce) {
                again.run();
            } else if (current == null) {
                current = first;
            }
        }

        private void pass(Consumer<ServerCall.Listener<Q>> callback) {
            callbacks.add(callback);
            callback.accept(current);
        }

        @Override
        public void onMessage(Q request) {
            pass(listener -> listener.onMessage(request));
        }

        @Override
        public void onHalfClose() {
            pass(ServerCall.Listener::onHalfClose);
        }

        @Override
        public void onReady() {
            current.onReady();
        }

        @Override
        public void onCancel() {
            current.onCancel();
        }

        @Override
        public void onComplete() {
            current.onComplete();
        }
    }
}
