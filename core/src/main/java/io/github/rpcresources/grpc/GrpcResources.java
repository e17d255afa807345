package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.batching.internal.BatchingClientInterceptor;
import io.github.rpcresources.batching.internal.CallBatching;
import io.github.rpcresources.compat.internal.CallExecutor;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.spi.Propagated;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.ServerInterceptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.ServerStreamTracer;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Wires an {@link RpcResources} to grpc-java servers and channels. Instances are immutable.
 *
 * <pre>{@code
 * GrpcResources grpc = GrpcResources.of(resources);
 * ServerBuilder<?> builder = ServerBuilder.forPort(9090).addService(grpc.instrument(cart.bindService()));
 * grpc.install(builder, authentication);
 * }</pre>
 */
public final class GrpcResources {
    private final Engine engine;
    private final ServerWiring wiring;

    private GrpcResources(ServerWiring wiring) {
        this.engine = wiring.engine();
        this.wiring = wiring;
    }

    /** Returns the wiring for these resources. */
    public static GrpcResources of(RpcResources resources) {
        return new GrpcResources(ServerWiring.of(Engine.of(resources)));
    }

    /**
     * Resumes calls that waited for a slot on this executor, in place of the server's own. A call to which the server's
     * {@code callExecutor} gave another still resumes on that.
     */
    public GrpcResources withExecutor(Executor executor) {
        return new GrpcResources(wiring.with(new ResumeExecutor(engine, requireNonNull(executor, "executor"))));
    }

    /** Gives the app the last word on each call's priority. */
    public GrpcResources withPriorityResolver(PriorityResolver resolver) {
        return new GrpcResources(wiring.with(requireNonNull(resolver, "resolver")));
    }

    /** Lets the app name each call's caller, in place of the caller header. */
    public GrpcResources withCallerResolver(CallerResolver resolver) {
        requireNonNull(resolver, "resolver");
        engine.calls().nameCallers();
        engine.wiring().noteCallerResolver();
        return new GrpcResources(wiring.with(resolver));
    }

    /** Lets callers choose their priority in this header. A value that is no priority means the method's own. */
    public GrpcResources withPriorityHeader(String header) {
        return new GrpcResources(wiring.withPriorityHeader(PoolSettings.PRIORITY_HEADER.checked(header)));
    }

    /** Tells refused clients when to retry, with jitter. Off by default: grpc-java then retries whatever the status. */
    public GrpcResources withRetryPushback(boolean enabled) {
        return new GrpcResources(wiring.with(wiring.refusals().withPushback(enabled)));
    }

    /** Names this server in the text of its refusals, which any caller may read. */
    public GrpcResources withServerName(String name) {
        return new GrpcResources(wiring.with(wiring.refusals().withServerName(requireNonNull(name, "name"))));
    }

    /**
     * Has outgoing calls carry, in this header, the priority of the call or task that makes them. A header that the app
     * set is left as it is. Servers accept a priority only by {@link #withPriorityHeader}.
     *
     * @param exceptChannels the {@linkplain #install(ManagedChannelBuilder, String) names} of channels that get no such
     *     header, in any case
     * @throws IllegalArgumentException if the header's name is malformed, or is one that gRPC or HTTP itself uses
     */
    public GrpcResources withPriorityPropagation(String header, String... exceptChannels) {
        return withPropagation(Propagated.PRIORITY, header, exceptChannels);
    }

    /**
     * Likewise, has outgoing calls carry the name of the caller that they are made for. A server takes it from its
     * {@linkplain io.github.rpcresources.cpu.CpuOptions#callerHeader caller header}.
     */
    public GrpcResources withCallerPropagation(String header, String... exceptChannels) {
        return withPropagation(Propagated.CALLER, header, exceptChannels);
    }

    private GrpcResources withPropagation(Propagated what, String header, String... exceptChannels) {
        var propagation = new Propagation(
                what,
                what.header().checked(header),
                Stream.of(exceptChannels).map(String::strip).toList());
        engine.wiring().notePropagation(Set.of(what), propagation.except());
        return new GrpcResources(wiring.with(propagation));
    }

    /**
     * Wires a server. Call it after adding any other interceptor to the builder, since ours must be outermost.
     *
     * @param beforeAdmission interceptors, outermost first, that run before a call takes a slot and that see refusals:
     *     authentication and observation belong here. Those already on the builder or a service run after admission.
     */
    public void install(ServerBuilder<?> server, ServerInterceptor... beforeAdmission) {
        server.intercept(admissionInterceptor());
        for (int i = beforeAdmission.length - 1; i >= 0; i--) {
            server.intercept(beforeAdmission[i]);
        }
        server.intercept(trackingInterceptor(true));
        server.addStreamTracerFactory(serverTracerFactory());
        engine.wiring().noteServer();
    }

    /**
     * Wires a channel: for batching, for unsent bytes, for the CPU of its event loops and callbacks, and to send priorities and callers on. Other interceptors may
     * come before or after.
     */
    public void install(ManagedChannelBuilder<?> channel) {
        wire(channel, null);
    }

    /** The same, for a channel that {@link #withPriorityPropagation} or {@link #withCallerPropagation} may except by this name. */
    public void install(ManagedChannelBuilder<?> channel, String name) {
        wire(channel, requireNonNull(name, "name"));
    }

    private void wire(ManagedChannelBuilder<?> channel, @Nullable String name) {
        if (isSwitchedOff()) {
            return;
        }
        channel.intercept(new OutgoingCallbacks(engine.ledger()));
        wiring.propagations().values().forEach(propagation -> propagation.install(engine, channel, name));
        if (engine.ledger().isEnabled()) {
            channel.intercept(new ClientTransportAccounting(engine.ledger()));
        }
        channel.intercept(new OutgoingCallCount(engine.batching().calls()));
        channel.intercept(new SlotHolders(engine));
        OutgoingStream.install(engine, channel);
        BatchingClientInterceptor.install(engine.batching(), channel);
    }

    /**
     * Returns the executor on which calls that arrive together share a thread's wake-up. Pass it to the {@code executor} method
     * of any number of servers and channels that are built by hand; {@code install} never does. As on grpc-java's default
     * executor, no task waits for another to end, so handlers may block.
     *
     * <p>It batches whatever {@code batching.calls} says, unless the resources are switched off altogether. It needs no
     * shutdown, and goes on working after they close.
     */
    public Executor batchingExecutor() {
        CallBatching calls = engine.batching().calls();
        return isSwitchedOff() ? calls.unbatched() : calls.handOut();
    }

    /** Returns the service with the parsing of its requests billed, and lists its methods before their first call. */
    public ServerServiceDefinition instrument(ServerServiceDefinition service) {
        if (isSwitchedOff()) {
            return service;
        }
        service.getServiceDescriptor()
                .getMethods()
                .forEach(method ->
                        engine.methods().declare(method.getFullMethodName(), TrackingInterceptor.typeOf(method)));
        return BilledMarshaller.applyTo(service);
    }

    /** Logs a warning, and gives advice, for each setting that does nothing on these servers or the wired channels. */
    public void checkSettings(Server... servers) {
        Stream.of(servers)
                .flatMap(server -> server.getServices().stream())
                .flatMap(service -> service.getMethods().stream())
                .forEach(method ->
                        engine.wiring().noteServed(method.getMethodDescriptor().getFullMethodName()));
        Stream.of(servers)
                .map(CallExecutor::ofNetworked)
                .filter(Objects::nonNull)
                .forEach(engine.wiring()::noteExecutor);
        engine.advisor().checkSetup();
    }

    /** For frameworks that order interceptors themselves: this one goes outermost. Adding it twice does no harm. */
    public ServerInterceptor serverInterceptor() {
        return trackingInterceptor(false);
    }

    private ServerInterceptor trackingInterceptor(boolean admissionFollows) {
        return isSwitchedOff() ? SwitchedOff.INSTANCE : new TrackingInterceptor(wiring, admissionFollows);
    }

    /** For frameworks that order interceptors themselves: this one goes innermost, after authentication. */
    public ServerInterceptor admissionInterceptor() {
        return isSwitchedOff() ? SwitchedOff.INSTANCE : new AdmissionInterceptor();
    }

    /** For frameworks that order interceptors themselves: add this to the server's builder. */
    public ServerStreamTracer.Factory serverTracerFactory() {
        return isSwitchedOff() ? SwitchedOff.INSTANCE : new CallTracer.Factory(engine.calls(), new SlotHolders(engine));
    }

    private boolean isSwitchedOff() {
        return !engine.settings().enabled();
    }
}
