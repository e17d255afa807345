package io.github.rpcresources.autoconfigure.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.Calls;
import io.github.rpcresources.spi.Operation;
import io.github.rpcresources.spi.Spi;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Brings every kind of row into being, and with it every meter that there is. */
public final class OneOfEverything {
    /** The meters that are there only where the system gives their figures. */
    public static final Set<String> OF_SOME_SYSTEMS =
            Set.of("rpc.resources.cpu.throttled", "rpc.resources.cpu.pressure");

    private static final MethodDescriptor.Marshaller<InputStream> RAW = new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(InputStream value) {
            return value;
        }

        @Override
        public InputStream parse(InputStream stream) {
            return stream;
        }
    };

    private static final MethodDescriptor<InputStream, InputStream> CHAT = MethodDescriptor.newBuilder(RAW, RAW)
            .setType(MethodDescriptor.MethodType.BIDI_STREAMING)
            .setFullMethodName("shop.Cart/Chat")
            .build();

    private OneOfEverything() {}

    /** Returns resources with the settings that call for the most meters, and no rows yet. */
    public static RpcResources newResources() {
        return RpcResources.builder()
                .slots(slots -> slots.limit(4).enforce(false))
                .executor(executor -> executor.group("chores", group -> group.cpuLimit(CpuLimit.cores(0.5))))
                .batching(batching -> batching.enabled(true))
                .cpu(cpu -> cpu.callerHeader("x-tenant"))
                .caller("acme", caller -> {})
                .build();
    }

    public static void addTo(RpcResources resources) throws IOException {
        openAStream(GrpcResources.of(resources));
        Calls calls = Spi.of(resources).calls();
        callAsAcme(calls, calls.routes().get("GET", "/carts/{id}"));
        callAsAcme(calls, calls.method(CHAT.getFullMethodName(), "bidi-streaming"));
        Spi.of(resources).calls().beginJob("Chores.sweep").finish();
        resources.cpu().open("scope").close();
        resources.slots().pool("search", pool -> pool.adaptiveLimit());
        resources.metrics().counter("counter").increment();
        resources.metrics().histogram("histogram").record(1);
    }

    private static void callAsAcme(Calls calls, Operation operation) {
        Call request = calls.begin(operation, null);
        request.bind(operation);
        request.setCaller("acme");
        int mark = request.enter();
        long until = System.nanoTime() + 1_000_000;
        while (System.nanoTime() < until) {
            Thread.onSpinWait();
        }
        request.finish();
        request.exit(mark);
    }

    /** That makes a method, an event loop, and a row of batching for each side. */
    private static void openAStream(GrpcResources grpc) throws IOException {
        var serverBuilder = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(grpc.instrument(ServerServiceDefinition.builder("shop.Cart")
                        .addMethod(CHAT, (call, headers) -> {
                            call.close(Status.OK, new Metadata());
                            return new ServerCall.Listener<>() {};
                        })
                        .build()));
        grpc.install(serverBuilder);
        Server server = serverBuilder.build().start();
        var channelBuilder =
                NettyChannelBuilder.forAddress(server.getListenSockets().get(0)).usePlaintext();
        grpc.install(channelBuilder);
        ManagedChannel channel = channelBuilder.build();
        try {
            var ending = new CompletableFuture<Status>();
            var listener = new ClientCall.Listener<InputStream>() {
                @Override
                public void onClose(Status status, Metadata trailers) {
                    ending.complete(status);
                }
            };
            channel.newCall(CHAT, CallOptions.DEFAULT).start(listener, new Metadata());
            assertThat(ending).succeedsWithin(Duration.ofMinutes(1)).matches(Status::isOk);
        } finally {
            channel.shutdownNow();
            server.shutdownNow();
        }
    }
}
