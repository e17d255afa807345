package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A front service passes its calls on to a back service that has one slot, and room for two to wait. */
class PropagationTwoServicesTest {
    private static final MethodDescriptor<byte[], byte[]> CHECKOUT = Rpc.method("Checkout", MethodType.UNARY);
    private static final MethodDescriptor<byte[], byte[]> BROWSE = Rpc.method("Browse", MethodType.UNARY);
    private static final MethodDescriptor<byte[], byte[]> RESERVE = Rpc.method("Reserve", MethodType.UNARY);

    @RegisterExtension
    final Loopback front = new Loopback();

    @RegisterExtension
    final Loopback back = new Loopback();

    private final BlockingQueue<ServerCall<byte[], byte[]>> running = new LinkedBlockingQueue<>();
    private ManagedChannel toBack;

    private void start(UnaryOperator<GrpcResources> frontWiring) {
        back.settings.slots(slots -> slots.limit(1).queueCapacity(2).maxWait(Duration.ofHours(1)));
        back.wiring = grpc -> grpc.withPriorityHeader("x-priority").withServerName("stock");
        back.serve(RESERVE, Rpc.afterHalfClose(running::add)).start();

        ServerCallHandler<byte[], byte[]> passOn = ServerCalls.asyncUnaryCall((request, response) ->
                ClientCalls.asyncUnaryCall(toBack.newCall(RESERVE, CallOptions.DEFAULT), request, response));
        front.settings
                .method(CHECKOUT.getFullMethodName(), method -> method.priority(Priority.CRITICAL))
                .method(BROWSE.getFullMethodName(), method -> method.priority(Priority.LOW));
        front.wiring = grpc -> frontWiring.apply(grpc).withServerName("cart");
        front.serve(CHECKOUT, passOn).serve(BROWSE, passOn).start();
        ManagedChannelBuilder<?> builder = NettyChannelBuilder.forAddress(
                        back.server.getListenSockets().get(0))
                .usePlaintext();
        front.wiring.apply(GrpcResources.of(front.resources)).install(builder);
        toBack = builder.build();
    }

    @AfterEach
    void closeChannel() {
        toBack.shutdownNow();
    }

    /** Returns once the back service has queued, refused or started the call. */
    private Exchange arrive(MethodDescriptor<byte[], byte[]> method) {
        int waiting = back.pool().waiting();
        int started = running.size();
        long rejected = back.pool().rejected();
        Exchange call = front.call(method);
        eventually(() -> back.pool().waiting() > waiting
                || running.size() > started
                || back.pool().rejected() > rejected);
        return call;
    }

    private void fillTheBack() {
        while (back.pool().waiting() < 2) {
            arrive(BROWSE);
        }
    }

    @ParameterizedTest
    @CsvSource({"true,OK", "false,RESOURCE_EXHAUSTED"})
    void criticalCallsGetThroughAFullBackServiceOnlyIfTheirPriorityIsSent(boolean sent, Status.Code outcome)
            throws InterruptedException {
        start(grpc -> sent ? grpc.withPriorityPropagation("x-priority") : grpc);
        List<Exchange> critical = new ArrayList<>();

        for (int round = 0; round < 10; round++) {
            fillTheBack();
            critical.add(arrive(CHECKOUT));
            assertThat(arrive(BROWSE).code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
            for (int served = 0; served < 2; served++) {
                Rpc.answer(running.poll(60, TimeUnit.SECONDS));
                eventually(() -> running.size() == 1);
            }
        }

        assertThat(critical).extracting(Exchange::code).containsOnly(outcome);
    }

    @Test
    void aRefusalThatWasPassedOnSaysWhoRefusedAndNothingOfItsHost() {
        start(grpc -> grpc);
        fillTheBack();

        assertThat(arrive(BROWSE).status().getDescription())
                .isEqualTo("The server has no slot for this call: queue-full (test.Service/Reserve on stock)");
    }
}
