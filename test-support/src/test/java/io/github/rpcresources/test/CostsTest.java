package io.github.rpcresources.test;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Covers {@link Cost} and {@link CostAssert}. */
class CostsTest {
    private static final String NAME = "shop.v1.Cart/Get";
    private static final MethodDescriptor.Marshaller<String> TEXT = new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(String value) {
            return new ByteArrayInputStream(value.getBytes(StandardCharsets.UTF_8));
        }

        @Override
        public String parse(InputStream stream) {
            return "";
        }
    };
    private static final MethodDescriptor<String, String> GET = MethodDescriptor.newBuilder(TEXT, TEXT)
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName(NAME)
            .build();

    private final RpcResources resources = RpcResources.builder()
            .slots(slots -> slots.limit(1).queueCapacity(0))
            .build();
    private volatile Consumer<Runnable> handler = Runnable::run;
    private volatile byte[] garbage;
    private Server server;
    private ManagedChannel channel;

    @BeforeEach
    void start() throws IOException {
        GrpcResources grpc = GrpcResources.of(resources);
        var builder = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(grpc.instrument(ServerServiceDefinition.builder("shop.v1.Cart")
                        .addMethod(
                                GET,
                                ServerCalls.asyncUnaryCall((request, reply) -> handler.accept(() -> {
                                    reply.onNext(request);
                                    reply.onCompleted();
                                })))
                        .build()));
        grpc.install(builder);
        server = builder.build().start();
        channel = NettyChannelBuilder.forAddress(server.getListenSockets().get(0))
                .usePlaintext()
                .build();
    }

    @AfterEach
    void stop() {
        channel.shutdownNow();
        server.shutdownNow();
        resources.close();
    }

    private void call() {
        ClientCalls.blockingUnaryCall(channel, GET, CallOptions.DEFAULT, "");
    }

    private static void spin(long millis) {
        var threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + millis * 1_000_000;
        while (threads.getCurrentThreadCpuTime() < end) {
            Thread.onSpinWait();
        }
    }

    private Cost costOfOneCall() {
        return Costs.measure(resources, this::call).of(NAME);
    }

    @Test
    void aBlockingCallsCpuIsNeverMissingNorCountedInTheNextBlock() {
        handler = answer -> {
            spin(5);
            answer.run();
            spin(5);
        };
        call();
        for (int i = 0; i < 30; i++) {
            assertThat(costOfOneCall()).hadCalls(1).usedCpuAtLeast(ofMillis(10)).hadNoRefusals();
        }
        assertThat(Costs.measure(resources, () -> {}).of(NAME).cpu()).isZero();
    }

    @Test
    void workThatGoesOnAfterTheAnswerOnAnotherThreadIsWaitedFor() {
        handler = answer -> new Thread(resources.cpu().propagate(() -> {
                    answer.run();
                    spin(50);
                }))
                .start();

        assertThat(costOfOneCall()).usedCpuAtLeast(ofMillis(50));
    }

    @Test
    void aBudgetThatIsExceededSaysWhatWasUsed() {
        handler = answer -> {
            garbage = new byte[5_000_000];
            spin(5);
            answer.run();
        };
        Cost cost = costOfOneCall();

        assertThat(cost).allocatedAtMost(100L * garbage.length).usedCpuAtMost(ofSeconds(10));
        assertThatThrownBy(() -> assertThat(cost).allocatedAtMost(4_000_000))
                .hasMessageContainingAll("at most 4000000 bytes", NAME + ": 1 calls");
        assertThatThrownBy(() -> assertThat(cost).usedCpuAtMost(ofMillis(4))).hasMessageContaining("at most 4.000 ms");
    }

    @Test
    void noBudgetIsMetByNoCallsOrByWorkThatWasMissed() {
        Costs none = Costs.measure(resources, () -> {});
        handler = answer -> new Thread(() -> {
                    spin(20);
                    answer.run();
                })
                .start();
        Cost missed = costOfOneCall();

        assertThatThrownBy(() -> assertThat(none.of(NAME)).usedCpuAtMost(ofSeconds(9)))
                .hasMessageContaining("Expected a call");
        assertThatThrownBy(() -> assertThat(missed).usedCpuAtMost(ofSeconds(9)))
                .hasMessageContaining("every call to be measured");
        assertThatThrownBy(() -> none.of("Cart/Get")).hasMessageContaining("There are [" + NAME + "]");
    }

    @Test
    void aCallLeftOpenIsNamedAndLaterBlocksCountRefusalsBesideIt() {
        var reached = new CompletableFuture<Runnable>();
        handler = reached::complete;

        assertThatThrownBy(() -> Costs.measure(resources, ofMillis(50), () -> {
                    var unused = ClientCalls.futureUnaryCall(channel.newCall(GET, CallOptions.DEFAULT), "");
                    reached.join();
                }))
                .hasMessageContaining("have not ended: [" + NAME + "]");
        Costs refused = Costs.measure(
                resources, () -> assertThatThrownBy(this::call).isInstanceOf(StatusRuntimeException.class));

        assertThat(refused.of(NAME)).hadCalls(1).hadRefusals(1);
    }
}
