package io.github.rpcresources.stacks.plain;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.stacks.Authentication;
import io.github.rpcresources.stacks.StackContract;
import io.github.rpcresources.stacks.WorkService;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.protobuf.services.ProtoReflectionService;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class PlainGrpcTest extends StackContract {
    private final WorkService service = new WorkService();
    private final Authentication authentication = new Authentication();
    private final RpcResources resources = RpcResources.builder()
            .slots(slots -> slots.limit(1)
                    .queueCapacity(2)
                    .maxWait(Duration.ofHours(1))
                    .fairShare(true)
                    .paceStreams(true))
            .method(
                    "test.Work/*",
                    method -> method.timeout(Duration.ofMinutes(10)).maxCpu(Duration.ofMinutes(10)))
            .method("test.Work/Urgent", method -> method.priority(Priority.CRITICAL))
            .method("test.Work/Spinn", method -> method.priority(Priority.LOW))
            .executor(executor -> executor.group(
                    "chores", group -> group.priority(Priority.LOW).cpuLimit(CpuLimit.cores(0.25))))
            .batching(batching -> batching.enabled(true))
            .build();
    private Server server;
    private ManagedChannel channel;

    @BeforeAll
    @SuppressWarnings("deprecation") // The oldest grpc-java has no other reflection service.
    void start() throws IOException {
        GrpcResources grpc = GrpcResources.of(resources)
                .withPriorityResolver(Authentication.adminsFirst())
                .withPriorityPropagation("x-priority");
        ServerBuilder<?> serverBuilder = NettyServerBuilder.forAddress(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(grpc.instrument(service.bindService()))
                .addService(new HealthStatusManager().getHealthService())
                .addService(ProtoReflectionService.newInstance());
        serverBuilder.executor(grpc.batchingExecutor());
        grpc.install(serverBuilder, authentication);
        server = serverBuilder.build().start();
        grpc.checkSettings(server);
        ManagedChannelBuilder<?> channelBuilder =
                NettyChannelBuilder.forAddress(server.getListenSockets().get(0)).usePlaintext();
        channelBuilder.executor(grpc.batchingExecutor());
        grpc.install(channelBuilder);
        channel = channelBuilder.build();
    }

    @AfterAll
    void stop() {
        channel.shutdownNow();
        server.shutdownNow();
        resources.close();
    }

    @Test
    void springIsNotOnTheClassPath() {
        assertThat(ClassLoader.getSystemResource("org/springframework/core/Ordered.class"))
                .isNull();
    }

    @Override
    protected String reflectionVersion() {
        return "v1alpha";
    }

    @Override
    protected RpcResources resources() {
        return resources;
    }

    @Override
    protected WorkService service() {
        return service;
    }

    @Override
    protected Authentication authentication() {
        return authentication;
    }

    @Override
    protected Channel channel() {
        return channel;
    }
}
