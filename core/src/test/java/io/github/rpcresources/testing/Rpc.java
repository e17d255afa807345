package io.github.rpcresources.testing;

import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Methods whose messages are raw bytes, so that tests need no generated code. */
public final class Rpc {
    public static final String SERVICE = "test.Service";

    public static final Marshaller<byte[]> BYTES = new Marshaller<>() {
        @Override
        public InputStream stream(byte[] value) {
            return new ByteArrayInputStream(value);
        }

        @Override
        public byte[] parse(InputStream stream) {
            try {
                return stream.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    };

    public static final MethodDescriptor<byte[], byte[]> UNARY = method("Unary", MethodType.UNARY);
    public static final MethodDescriptor<byte[], byte[]> DOWNLOAD = method("Download", MethodType.SERVER_STREAMING);
    public static final MethodDescriptor<byte[], byte[]> UPLOAD = method("Upload", MethodType.CLIENT_STREAMING);
    public static final MethodDescriptor<byte[], byte[]> CHAT = method("Chat", MethodType.BIDI_STREAMING);

    private Rpc() {}

    public static MethodDescriptor<byte[], byte[]> method(String name, MethodType type) {
        return MethodDescriptor.newBuilder(BYTES, BYTES)
                .setType(type)
                .setFullMethodName(SERVICE + "/" + name)
                .build();
    }

    public static MethodDescriptor<byte[], byte[]> ofType(MethodType type) {
        return Stream.of(UNARY, DOWNLOAD, UPLOAD, CHAT)
                .filter(method -> method.getType() == type)
                .findFirst()
                .orElseThrow();
    }

    /** Returns a message of at least four bytes that begins with its number. */
    public static byte[] numbered(int number, int size) {
        return ByteBuffer.allocate(size).putInt(number).array();
    }

    public static byte[] numbered(int number) {
        return numbered(number, 32);
    }

    public static int numberOf(byte[] message) {
        return ByteBuffer.wrap(message).getInt();
    }

    public static List<Integer> upTo(int count) {
        return IntStream.range(0, count).boxed().toList();
    }

    /** Returns a handler of any call type that runs the body once the client has half-closed, then answers. */
    public static ServerCallHandler<byte[], byte[]> answering(Runnable body) {
        return afterHalfClose(call -> {
            body.run();
            answer(call);
        });
    }

    public static ServerCallHandler<byte[], byte[]> afterHalfClose(Consumer<ServerCall<byte[], byte[]>> body) {
        return (call, headers) -> {
            call.request(Integer.MAX_VALUE);
            return new ServerCall.Listener<>() {
                @Override
                public void onHalfClose() {
                    body.accept(call);
                }
            };
        };
    }

    public static StreamObserver<byte[]> ignoring() {
        return observer(message -> {}, () -> {});
    }

    public static StreamObserver<byte[]> observer(Consumer<byte[]> onNext, Runnable onCompleted) {
        return new StreamObserver<>() {
            @Override
            public void onNext(byte[] message) {
                onNext.accept(message);
            }

            @Override
            public void onError(Throwable cause) {}

            @Override
            public void onCompleted() {
                onCompleted.run();
            }
        };
    }

    public static void answer(ServerCall<byte[], byte[]> call) {
        call.sendHeaders(new Metadata());
        call.sendMessage(numbered(0));
        call.close(Status.OK, new Metadata());
    }

    public static ServerInterceptor beforeEachResponse(Runnable hook) {
        return new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                return next.startCall(
                        new SimpleForwardingServerCall<>(call) {
                            @Override
                            public void sendMessage(R message) {
                                hook.run();
                                super.sendMessage(message);
                            }
                        },
                        headers);
            }
        };
    }

    public static ServerInterceptor beforeClose(Consumer<Status> hook) {
        return new ServerInterceptor() {
            @Override
            public <Q, R> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                return next.startCall(
                        new SimpleForwardingServerCall<>(call) {
                            @Override
                            public void close(Status status, Metadata trailers) {
                                hook.accept(status);
                                super.close(status, trailers);
                            }
                        },
                        headers);
            }
        };
    }

    /** Returns a service config that retries every method after 10 ms, if it fails with that status. */
    public static Map<String, ?> retrying(int maxAttempts, Status.Code status) {
        return serviceConfig(
                "retryPolicy",
                Map.of(
                        "maxAttempts",
                        (double) maxAttempts,
                        "initialBackoff",
                        "0.01s",
                        "maxBackoff",
                        "0.01s",
                        "backoffMultiplier",
                        1.0,
                        "retryableStatusCodes",
                        List.of(status.name())));
    }

    /** Returns a service config that gives every method the policy. */
    public static Map<String, ?> serviceConfig(String kind, Map<String, ?> policy) {
        return Map.of("methodConfig", List.of(Map.of("name", List.of(Map.of("service", SERVICE)), kind, policy)));
    }

    public static Metadata header(String name, String value) {
        Metadata headers = new Metadata();
        headers.put(key(name), value);
        return headers;
    }

    public static Metadata.Key<String> key(String name) {
        return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
    }
}
