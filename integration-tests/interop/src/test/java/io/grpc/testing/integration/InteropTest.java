package io.grpc.testing.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.ManagedChannelBuilder;
import io.grpc.ServerBuilder;
import io.grpc.census.InternalCensusTracingAccessor;
import io.grpc.netty.InternalNettyChannelBuilder;
import io.grpc.netty.InternalNettyServerBuilder;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.junit.After;
import org.junit.Test;

/**
 * grpc-java's interop suite, with the ledger, a slot limit and batching on. Its checks of census metrics and stream
 * tracers stay on, so they must see each real message. It is in the suite's package, since only that can ask for the server's address.
 */
public class InteropTest extends AbstractInteropTest {
    private final RpcResources server = everythingOn();
    private final RpcResources client = everythingOn();

    private static RpcResources everythingOn() {
        return RpcResources.builder()
                .slots(slots -> slots.limit(2).maxWait(Duration.ofMinutes(1)))
                .batching(batching -> batching.enabled(true))
                .build();
    }

    @Override
    protected ServerBuilder<?> getServerBuilder() {
        NettyServerBuilder builder = NettyServerBuilder.forAddress(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .flowControlWindow(TEST_FLOW_CONTROL_WINDOW)
                .maxInboundMessageSize(MAX_MESSAGE_SIZE)
                .addStreamTracerFactory(createCustomCensusTracerFactory());
        InternalNettyServerBuilder.setStatsEnabled(builder, false);
        GrpcResources.of(server).install(builder);
        return builder;
    }

    @Override
    protected ManagedChannelBuilder<?> createChannelBuilder() {
        NettyChannelBuilder builder = NettyChannelBuilder.forAddress(getListenAddress())
                .usePlaintext()
                .flowControlWindow(TEST_FLOW_CONTROL_WINDOW)
                .maxInboundMessageSize(MAX_MESSAGE_SIZE);
        // The suite brings its own recorder of census metrics, in place of the built-in one.
        InternalNettyChannelBuilder.setStatsEnabled(builder, false);
        InternalNettyChannelBuilder.setTracingEnabled(builder, false);
        GrpcResources.of(client).install(builder);
        return builder.intercept(
                createCensusStatsClientInterceptor(), InternalCensusTracingAccessor.getClientInterceptor());
    }

    @After
    @Override
    public void tearDown() {
        super.tearDown();
        try (server;
                client) {
            assertThat(server.snapshot().batching().state()).isEqualTo("active");
            assertThat(client.snapshot().batching().state()).isEqualTo("active");
            await().pollDelay(Duration.ZERO)
                    .untilAsserted(() -> assertThat(server.snapshot().slots())
                            .allSatisfy(pool -> assertThat(pool.inUse()).isZero()));
        }
    }

    // The suite leaves these three cases for a subclass to run. Its server cannot answer their probes.

    @Test
    public void compressedRequest() throws Exception {
        clientCompressedUnary(/* probe= */ false);
    }

    @Test
    public void compressedRequestStream() throws Exception {
        clientCompressedStreaming(/* probe= */ false);
    }

    @Test
    public void compressedResponseStream() throws Exception {
        serverCompressedStreaming();
    }

    @Test
    public void theSuitesStreamsAreBatchedAtBothEnds() throws Exception {
        fullDuplexCallShouldSucceed();
        pingPong();

        assertBatched(server);
        assertBatched(client);
    }

    @Test
    public void theSuitesCallsTakeSlotsAndAreBilled() throws Exception {
        largeUnary();

        assertThat(server.snapshot().slots()).singleElement().satisfies(pool -> {
            assertThat(pool.limit()).isEqualTo(2);
            assertThat(pool.arrivals()).isOne();
        });
        await().untilAsserted(() -> assertThat(server.snapshot().methods())
                .singleElement()
                .satisfies(method -> assertThat(method.cpuSeconds()).isPositive()));
    }

    private static void assertBatched(RpcResources end) {
        await().untilAsserted(() -> assertThat(end.snapshot().batching().methods())
                .singleElement()
                .satisfies(method -> {
                    assertThat(method.messages()).as("batched in %s", method).isPositive();
                    assertThat(method.readAheadMessages())
                            .as("read ahead in %s", method)
                            .isPositive();
                }));
    }
}
