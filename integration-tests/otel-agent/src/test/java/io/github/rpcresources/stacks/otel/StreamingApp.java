package io.github.rpcresources.stacks.otel;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.Int32Value;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.CallStreamObserver;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ClientResponseObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Downloads numbers from its own server, uploads them to it, and writes what happened to the file that it is given. */
final class StreamingApp {
    static final int MESSAGES = 2_000;
    static final MethodDescriptor<Int32Value, Int32Value> DOWNLOAD = method("Download", MethodType.SERVER_STREAMING);
    static final MethodDescriptor<Int32Value, Int32Value> UPLOAD = method("Upload", MethodType.CLIENT_STREAMING);

    private StreamingApp() {}

    public static void main(String[] arguments) throws Exception {
        try (RpcResources resources = RpcResources.builder()
                .batching(batching -> batching.enabled(true))
                .build()) {
            GrpcResources grpc = GrpcResources.of(resources);
            Collector uploaded = new Collector();
            ServerBuilder<?> serverBuilder = NettyServerBuilder.forAddress(
                            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .addService(grpc.instrument(service(uploaded)));
            grpc.install(serverBuilder);
            Server server = serverBuilder.build().start();
            ManagedChannelBuilder<?> channelBuilder = NettyChannelBuilder.forAddress(
                            server.getListenSockets().get(0))
                    .usePlaintext();
            grpc.install(channelBuilder);
            ManagedChannel channel = channelBuilder.build();
            List<Integer> downloaded;
            try {
                downloaded = download(channel);
                upload(channel);
            } finally {
                channel.shutdown().awaitTermination(10, SECONDS);
                server.shutdown().awaitTermination(10, SECONDS);
            }
            new ObjectMapper()
                    .writeValue(
                            new File(arguments[0]),
                            Map.of(
                                    "downloaded", downloaded,
                                    "uploaded", uploaded.all.get(),
                                    "batching", resources.snapshot().batching()));
        }
    }

    private static ServerServiceDefinition service(Collector uploaded) {
        return ServerServiceDefinition.builder("test.Numbers")
                .addMethod(
                        DOWNLOAD,
                        ServerCalls.asyncServerStreamingCall(
                                (request, numbers) -> sendWhenReady((CallStreamObserver<Int32Value>) numbers)))
                .addMethod(UPLOAD, ServerCalls.asyncClientStreamingCall(receipt -> {
                    var unused = uploaded.all.thenRun(() -> {
                        receipt.onNext(Int32Value.getDefaultInstance());
                        receipt.onCompleted();
                    });
                    return uploaded;
                }))
                .build();
    }

    private static List<Integer> download(ManagedChannel channel) throws Exception {
        Collector numbers = new Collector();
        ClientCalls.asyncServerStreamingCall(
                channel.newCall(DOWNLOAD, CallOptions.DEFAULT), Int32Value.getDefaultInstance(), numbers);
        return numbers.all.get(60, SECONDS);
    }

    private static void upload(ManagedChannel channel) throws Exception {
        Uploader uploader = new Uploader();
        ClientCalls.asyncClientStreamingCall(channel.newCall(UPLOAD, CallOptions.DEFAULT), uploader);
        uploader.all.get(60, SECONDS);
    }

    private static void sendWhenReady(CallStreamObserver<Int32Value> stream) {
        AtomicInteger sent = new AtomicInteger();
        stream.setOnReadyHandler(() -> {
            while (sent.get() < MESSAGES && stream.isReady()) {
                stream.onNext(Int32Value.of(sent.incrementAndGet()));
                if (sent.get() == MESSAGES) {
                    stream.onCompleted();
                }
            }
        });
    }

    private static MethodDescriptor<Int32Value, Int32Value> method(String name, MethodType type) {
        var marshaller = ProtoUtils.marshaller(Int32Value.getDefaultInstance());
        return MethodDescriptor.newBuilder(marshaller, marshaller)
                .setFullMethodName("test.Numbers/" + name)
                .setType(type)
                .build();
    }

    private static class Collector implements StreamObserver<Int32Value> {
        final CompletableFuture<List<Integer>> all = new CompletableFuture<>();
        private final List<Integer> numbers = new ArrayList<>();

        @Override
        public void onNext(Int32Value number) {
            numbers.add(number.getValue());
        }

        @Override
        public void onError(Throwable cause) {
            all.completeExceptionally(cause);
        }

        @Override
        public void onCompleted() {
            all.complete(numbers);
        }
    }

    private static final class Uploader extends Collector implements ClientResponseObserver<Int32Value, Int32Value> {
        @Override
        public void beforeStart(ClientCallStreamObserver<Int32Value> numbers) {
            sendWhenReady(numbers);
        }
    }
}
