package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.batching.internal.BatchingClientInterceptor;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.policy.internal.HeaderNames;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.ServerInterceptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.ServerStreamTracer;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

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
    private final AdmissionPolicy policy;

    private GrpcResources(Engine engine, AdmissionPolicy policy) {
        this.engine = engine;
        this.policy = policy;
    }

    /** Returns the wiring for these resources. */
    public static GrpcResources of(RpcResources resources) {
        Engine engine = Engine.of(resources);
        return new GrpcResources(engine, new AdmissionPolicy(engine));
    }

    /**
     * Resumes calls that waited for a slot on this executor, which should be the server's. By default a pool of ours
     * does.
     */
    public GrpcResources withExecutor(Executor executor) {
        return new GrpcResources(engine, policy.withExecutor(requireNonNull(executor, "executor")));
    }

    /** Gives the app the last word on each call's priority. */
    public GrpcResources withPriorityResolver(PriorityResolver resolver) {
        return new GrpcResources(engine, policy.withResolver(requireNonNull(resolver, "resolver")));
    }

    /** Lets callers choose their priority in this header. A value that is no priority means the method's own. */
    public GrpcResources withPriorityHeader(String header) {
        return new GrpcResources(engine, policy.withHeader(HeaderNames.textHeader(header)));
    }

    /** Tells refused clients when to retry, with jitter. Off by default: grpc-java then retries whatever the status. */
    public GrpcResources withRetryPushback(boolean enabled) {
        return new GrpcResources(engine, policy.withPushback(enabled));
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
        server.intercept(serverInterceptor());
        server.addStreamTracerFactory(serverTracerFactory());
    }

    /**
     * Wires a channel, for batching and for the CPU of its event loops. Other interceptors may come before or after.
     */
    public void install(ManagedChannelBuilder<?> channel) {
        if (engine.ledger().isEnabled()) {
            channel.intercept(new ClientTransportAccounting(engine.ledger()));
        }
        BatchingClientInterceptor.install(engine.batching(), channel);
    }

    /** Returns the service with the parsing of its requests billed, and lists its methods before their first call. */
    public ServerServiceDefinition instrument(ServerServiceDefinition service) {
        service.getServiceDescriptor()
                .getMethods()
                .forEach(method ->
                        engine.methods().declare(method.getFullMethodName(), TrackingInterceptor.typeOf(method)));
        return engine.ledger().isEnabled() ? BilledMarshaller.applyTo(service) : service;
    }

    /** Logs a warning, and gives advice, for each method setting that does nothing on any of these servers. */
    public void checkSettings(Server... servers) {
        Stream.of(servers)
                .flatMap(server -> server.getServices().stream())
                .flatMap(service -> service.getMethods().stream())
                .forEach(method -> engine.settingsCheck()
                        .noteServed(method.getMethodDescriptor().getFullMethodName()));
        engine.settingsCheck().warn();
    }

    /** For frameworks that order interceptors themselves: this one goes outermost. Adding it twice does no harm. */
    public ServerInterceptor serverInterceptor() {
        return new TrackingInterceptor(engine, policy);
    }

    /** For frameworks that order interceptors themselves: this one goes innermost, after authentication. */
    public ServerInterceptor admissionInterceptor() {
        return new AdmissionInterceptor();
    }

    /** For frameworks that order interceptors themselves: add this to the server's builder. */
    public ServerStreamTracer.Factory serverTracerFactory() {
        return new CallTracer.Factory(engine.ledger());
    }
}
