package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.grpc.CallOptions;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A middle service ends its calls with the failures of a back service. Clients retry only UNAVAILABLE. */
class PushbackPassedOnTest {
    private static final Metadata.Key<String> PUSHBACK = Rpc.key("grpc-retry-pushback-ms");
    private static final Map<String, ?> RETRIES = Rpc.retrying(3, Status.Code.UNAVAILABLE);

    @RegisterExtension
    final Loopback middle = new Loopback();

    @RegisterExtension
    final Loopback back = new Loopback();

    /** For each run of the middle's handler, the trailers that it got from the back. */
    private final List<Metadata> received = new CopyOnWriteArrayList<>();

    private void startFullBack() {
        back.wiring = grpc -> grpc.withRetryPushback(true);
        back.settings.slots(slots -> slots.limit(1).queueCapacity(0).maxWait(Duration.ofMillis(100)));
        back.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> {})).start();
        back.call(Rpc.UNARY);
        eventually(() -> back.pool().inUse() == 1);
    }

    private Exchange callTheMiddle(UnaryOperator<Metadata> passOn) {
        middle.channelSetup = builder -> builder.defaultServiceConfig(RETRIES);
        middle.serve(Rpc.UNARY, ServerCalls.asyncUnaryCall((request, response) -> {
                    try {
                        ClientCalls.blockingUnaryCall(back.channel, Rpc.UNARY, CallOptions.DEFAULT, request);
                    } catch (RuntimeException failure) {
                        Metadata trailers = Status.trailersFromThrowable(failure);
                        received.add(trailers);
                        response.onError(Status.fromThrowable(failure).asRuntimeException(passOn.apply(trailers)));
                    }
                }))
                .start();
        Exchange call = middle.call(Rpc.UNARY);
        call.status();
        return call;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRefusalIsPassedOnWithoutItsPushback(boolean middlePushesBack) {
        back.channelSetup = builder -> builder.defaultServiceConfig(RETRIES);
        startFullBack();
        middle.wiring = grpc -> grpc.withRetryPushback(middlePushesBack);

        Exchange call = callTheMiddle(trailers -> trailers);

        assertThat(call.code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(call.trailers().keys()).noneMatch(key -> key.contains("pushback"));
        assertThat(back.pool().rejected())
                .as("attempts of the middle's own client")
                .isEqualTo(3);
        assertThat(received).singleElement().matches(trailers -> trailers.containsKey(PUSHBACK));
    }

    @Test
    void whatTheAppMergesInStays() {
        startFullBack();

        Exchange call = callTheMiddle(trailers -> {
            Metadata merged = Rpc.header("x-reason", "stock");
            merged.put(PUSHBACK, "-7");
            merged.merge(trailers);
            return merged;
        });

        assertThat(call.trailers().getAll(PUSHBACK)).containsExactly("-7");
        assertThat(call.trailers().get(Rpc.key("x-reason"))).isEqualTo("stock");
    }

    @Test
    void aStopIsPassedOnWithoutItsBanOnRetries() {
        back.settings.method(Rpc.UNARY.getFullMethodName(), method -> method.timeout(Duration.ofMillis(10)));
        back.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> {})).start();

        Exchange call = callTheMiddle(trailers -> trailers);

        assertThat(received.get(0).get(PUSHBACK)).isEqualTo("-1");
        assertThat(call.trailers().get(PUSHBACK)).isNull();
    }

    @Test
    void aPushbackThatIsNotOursIsPassedOn() {
        back.stock = true;
        back.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> call.close(Status.ABORTED, Rpc.header(PUSHBACK.name(), "1"))))
                .start();

        Exchange call = callTheMiddle(trailers -> trailers);

        assertThat(call.trailers().get(PUSHBACK)).isEqualTo("1");
        assertThat(received).hasSize(3);
    }
}
