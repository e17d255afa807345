package io.github.rpcresources.stacks.http;

import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** A gRPC server in the app's pool, with one method that answers at once and one that spins until it is cancelled. */
final class InProcessRpc implements AutoCloseable {
    static final String NAME = "shop.v1.Cart/Checkout";

    private static final MethodDescriptor.Marshaller<String> EMPTY = new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(String value) {
            return new ByteArrayInputStream(new byte[0]);
        }

        @Override
        public String parse(InputStream stream) {
            return "answered";
        }
    };
    private static final MethodDescriptor<String, String> METHOD = MethodDescriptor.newBuilder(EMPTY, EMPTY)
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName(NAME)
            .build();

    private static final MethodDescriptor<String, String> RUNAWAY =
            METHOD.toBuilder().setFullMethodName("shop.v1.Cart/Runaway").build();

    private static final Metadata.Key<String> PRIORITY =
            Metadata.Key.of("x-priority", Metadata.ASCII_STRING_MARSHALLER);

    /** The priority header of the latest call. */
    volatile String priorityHeard;

    private final Server server;
    private final ManagedChannel channel;

    InProcessRpc(GrpcResources grpc) throws IOException {
        String name = InProcessServerBuilder.generateName();
        var serverBuilder = InProcessServerBuilder.forName(name)
                .addService(ServerServiceDefinition.builder("shop.v1.Cart")
                        .addMethod(METHOD, ServerCalls.asyncUnaryCall((request, reply) -> {
                            reply.onNext(request);
                            reply.onCompleted();
                        }))
                        .addMethod(RUNAWAY, ServerCalls.asyncUnaryCall((request, reply) -> {
                            while (!Context.current().isCancelled()) {
                                Tasks.checkpoint();
                            }
                        }))
                        .build());
        var channelBuilder = InProcessChannelBuilder.forName(name);
        grpc.install(serverBuilder, new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                priorityHeard = headers.get(PRIORITY);
                return next.startCall(call, headers);
            }
        });
        grpc.install(channelBuilder);
        server = serverBuilder.build().start();
        channel = channelBuilder.build();
    }

    String call(Duration deadline) {
        return ClientCalls.blockingUnaryCall(
                channel, METHOD, CallOptions.DEFAULT.withDeadlineAfter(deadline.toMillis(), TimeUnit.MILLISECONDS), "");
    }

    Future<String> startRunaway() {
        return ClientCalls.futureUnaryCall(
                channel.newCall(RUNAWAY, CallOptions.DEFAULT.withDeadlineAfter(30, TimeUnit.SECONDS)), "");
    }

    @Override
    public void close() {
        channel.shutdownNow();
        server.shutdownNow();
    }
}
