package io.github.rpcresources.testing;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.internal.DefaultRpcResources;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.streams.StreamsSnapshot;
import io.github.rpcresources.util.internal.Clocks;
import io.grpc.CallOptions;
import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.InsecureServerCredentials;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.ServerCallHandler;
import io.grpc.ServerCredentials;
import io.grpc.ServerInterceptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A real server and a channel to it, both wired to one set of resources. Set the fields, add methods, then start. */
public final class Loopback implements AutoCloseable, AfterEachCallback {
    public final RpcResources.Builder settings = RpcResources.builder();
    public Transport transport = Transport.NETTY;
    public UnaryOperator<GrpcResources> wiring = grpc -> grpc;
    public List<ServerInterceptor> beforeAdmission = List.of();
    public Consumer<ServerBuilder<?>> serverSetup = builder -> {};
    public Consumer<ManagedChannelBuilder<?>> channelSetup = builder -> {};
    public Consumer<ServerBuilder<?>> afterWiring = builder -> {};
    public boolean wiresClient = true;

    /** Whether to leave out all wiring, and {@link #beforeAdmission} with it. */
    public boolean stock;

    public ServerCredentials serverCredentials = InsecureServerCredentials.create();
    public ChannelCredentials channelCredentials = InsecureChannelCredentials.create();

    /** Built from the settings at the start, unless a test has set it. */
    public RpcResources resources;

    public Server server;
    public ManagedChannel channel;

    private final ServerServiceDefinition.Builder service = ServerServiceDefinition.builder(Rpc.SERVICE);

    @CanIgnoreReturnValue
    public <Q, R> Loopback serve(MethodDescriptor<Q, R> method, ServerCallHandler<Q, R> handler) {
        service.addMethod(method, handler);
        return this;
    }

    /** Ignores {@link #settings}, which always read the real clocks. */
    public void useDefaultsOn(Clocks clocks) {
        resources = new DefaultRpcResources(Settings.DEFAULTS, clocks);
    }

    public void start() {
        if (resources == null) {
            resources = settings.build();
        }
        GrpcResources grpc = wiring.apply(GrpcResources.of(resources));
        ServerBuilder<?> serverBuilder = transport
                .server(serverCredentials)
                .addService(stock ? service.build() : grpc.instrument(service.build()));
        serverSetup.accept(serverBuilder);
        if (!stock) {
            grpc.install(serverBuilder, beforeAdmission.toArray(ServerInterceptor[]::new));
        }
        afterWiring.accept(serverBuilder);
        try {
            server = serverBuilder.build().start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        ManagedChannelBuilder<?> channelBuilder =
                transport.channel(server.getListenSockets().get(0), channelCredentials);
        channelSetup.accept(channelBuilder);
        if (wiresClient && !stock) {
            grpc.install(channelBuilder);
        }
        channel = channelBuilder.build();
    }

    /** Starts a call that has neither sent nor requested anything. */
    public Exchange open(MethodDescriptor<byte[], byte[]> method) {
        return new Exchange(channel, method, CallOptions.DEFAULT, new Metadata());
    }

    /** Starts a call, sends one request, half-closes, and reads nothing. */
    public Exchange stall(MethodDescriptor<byte[], byte[]> method) {
        return open(method).send(Rpc.numbered(0)).halfClose();
    }

    public StreamsSnapshot streams() {
        return (StreamsSnapshot) Spi.of(resources).figures().section("streams").orElseThrow();
    }

    /** Starts a call, sends one request, half-closes, and reads whatever comes. */
    public Exchange call(MethodDescriptor<byte[], byte[]> method) {
        return call(method, CallOptions.DEFAULT, new Metadata());
    }

    public Exchange call(MethodDescriptor<byte[], byte[]> method, CallOptions options, Metadata headers) {
        return new Exchange(channel, method, options, headers)
                .reading()
                .send(Rpc.numbered(0))
                .halfClose();
    }

    /**
     * Passes a call that takes no slot through both event loops and both executors. Each that is a single thread has
     * then done all that it was given before.
     */
    public void roundTrip() {
        assertThat(call(Rpc.method("Unknown", MethodType.UNARY)).code()).isEqualTo(Status.Code.UNIMPLEMENTED);
    }

    public MethodSnapshot figures(MethodDescriptor<?, ?> method) {
        return Spi.of(resources).figures().method(method.getFullMethodName()).orElseThrow();
    }

    /** Returns a method's figures once the server has seen all its calls end, which is after the client has. */
    public MethodSnapshot settledFigures(MethodDescriptor<?, ?> method) {
        eventually(() -> figures(method).inFlight() == 0);
        return figures(method);
    }

    public SlotPoolSnapshot pool() {
        return Spi.of(resources).figures().serverPool();
    }

    public BatchingSnapshot.Method batching(MethodDescriptor<?, ?> method, String side) {
        return resources.snapshot().batching().methods().stream()
                .filter(row -> row.name().equals(method.getFullMethodName())
                        && row.side().equals(side))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        close();
    }

    @Override
    public void close() {
        try {
            if (channel != null) {
                channel.shutdownNow().awaitTermination(10, TimeUnit.SECONDS);
                server.shutdownNow().awaitTermination(10, TimeUnit.SECONDS);
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        } finally {
            if (resources != null) {
                resources.close(Duration.ofSeconds(1));
            }
        }
    }
}
