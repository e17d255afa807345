package io.github.rpcresources.benchmarks.measuring;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.Empty;
import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.Context;
import io.grpc.KnownLength;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptors;
import io.grpc.ServerMethodDefinition;
import io.grpc.ServerServiceDefinition;
import io.grpc.ServerStreamTracer;
import io.grpc.Status;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCalls;
import io.micrometer.core.instrument.binder.grpc.ObservationGrpcServerInterceptor;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Everything that grpc-java asks of interceptors, tracers and marshallers for a call, with no transport beneath. */
final class CallPath {
    private static final Empty EMPTY = Empty.getDefaultInstance();
    private static final InputStream NO_BYTES = new NoBytes();

    private final ServerMethodDefinition<Empty, Empty> method;
    private final ServerStreamTracer.@Nullable Factory tracers;
    private final Metadata headers = new Metadata();
    private final @Nullable RpcResources resources;
    private Metadata latestTrailers = new Metadata();
    private long answered;
    private long received;

    /** The contender is {@code none}, {@code ours}, {@code reporting}, which is ours with load reports, or {@code micrometer}. */
    @SuppressWarnings("unchecked") // The one method is the one defined here.
    CallPath(String contender, MethodType type, ServerCallHandler<Empty, Empty> handler) {
        var descriptor = MethodDescriptor.newBuilder(ProtoUtils.marshaller(EMPTY), ProtoUtils.marshaller(EMPTY))
                .setType(type)
                .setFullMethodName("a.Service/Call")
                .build();
        var service = ServerServiceDefinition.builder("a.Service")
                .addMethod(descriptor, handler)
                .build();
        this.resources = Set.of("ours", "reporting").contains(contender)
                ? RpcResources.builder()
                        .loadReports(contender.equals("reporting"))
                        .build()
                : null;
        GrpcResources grpc = resources == null ? null : GrpcResources.of(resources);
        if (grpc != null) {
            service = ServerInterceptors.interceptForward(
                    grpc.instrument(service), grpc.serverInterceptor(), grpc.admissionInterceptor());
        } else if (contender.equals("micrometer")) {
            ObservationRegistry observations = ObservationRegistry.create();
            observations
                    .observationConfig()
                    .observationHandler(DefaultMeterObservationHandler.builder(new SimpleMeterRegistry())
                            .build());
            service = ServerInterceptors.intercept(service, new ObservationGrpcServerInterceptor(observations));
        }
        this.tracers = grpc == null ? null : grpc.serverTracerFactory();
        this.method = (ServerMethodDefinition<Empty, Empty>) service.getMethod("a.Service/Call");
    }

    static CallPath unary(String contender) {
        return new CallPath(contender, MethodType.UNARY, ServerCalls.asyncUnaryCall((request, responses) -> {
            responses.onNext(request);
            responses.onCompleted();
        }));
    }

    /** Makes one whole unary call. */
    void call() {
        long before = answered;
        Call call = new Call();
        Context previous = call.context.attach();
        ServerCall.Listener<Empty> listener = call.start();
        listener.onReady();
        call.receive(listener);
        listener.onHalfClose();
        listener.onComplete();
        call.context.detach(previous);
        Figures.check(answered == before + 1, "The call was not answered");
    }

    /** Fails if ours did not measure what went through, since broken wiring would read as low overhead. */
    void checkMeasured() {
        if (resources != null && answered + received > 0) {
            MethodSnapshot figures = resources.snapshot().methods().get(0);
            Figures.check(
                    figures.messages() == answered + received && requireNonNull(figures.cpuSeconds()) > 0,
                    "The calls were not measured");
        }
    }

    Metadata latestTrailers() {
        return latestTrailers;
    }

    long messages() {
        return answered + received;
    }

    /** A call that goes nowhere. */
    final class Call extends ServerCall<Empty, Empty> {
        private final @Nullable ServerStreamTracer tracer =
                tracers == null ? null : tracers.newServerStreamTracer("a.Service/Call", headers);
        final Context context = (tracer == null ? Context.ROOT : tracer.filterContext(Context.ROOT)).withCancellation();

        Listener<Empty> start() {
            return method.getServerCallHandler().startCall(this, headers);
        }

        void receive(Listener<Empty> listener) {
            received++;
            if (tracer != null) {
                tracer.inboundMessageRead(0, 0, 0);
            }
            listener.onMessage(method.getMethodDescriptor().parseRequest(NO_BYTES));
        }

        @Override
        public void sendMessage(Empty message) {
            answered++;
            if (tracer != null) {
                tracer.outboundMessageSent(0, 0, 0);
            }
        }

        @Override
        public void request(int count) {}

        @Override
        public void sendHeaders(Metadata responseHeaders) {}

        @Override
        public void close(Status status, Metadata trailers) {
            latestTrailers = trailers;
        }

        @Override
        public boolean isCancelled() {
            return false;
        }

        @Override
        public String getAuthority() {
            return "localhost:9090";
        }

        @Override
        public MethodDescriptor<Empty, Empty> getMethodDescriptor() {
            return method.getMethodDescriptor();
        }
    }

    private static final class NoBytes extends ByteArrayInputStream implements KnownLength {
        NoBytes() {
            super(new byte[0]);
        }
    }
}
