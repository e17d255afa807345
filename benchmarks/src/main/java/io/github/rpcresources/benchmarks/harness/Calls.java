package io.github.rpcresources.benchmarks.harness;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.Empty;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCallHandler;
import io.grpc.Status;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCalls;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Unary methods with empty messages, for benchmarks in which only the handler's cost matters. */
public final class Calls {
    public static final String SERVICE = "benchmarks.Work";

    private Calls() {}

    public static MethodDescriptor<Empty, Empty> method(String name) {
        var marshaller = ProtoUtils.marshaller(Empty.getDefaultInstance());
        return MethodDescriptor.newBuilder(marshaller, marshaller)
                .setType(MethodType.UNARY)
                .setFullMethodName(SERVICE + "/" + name)
                .build();
    }

    /** Returns a handler that does the work and then answers. */
    public static ServerCallHandler<Empty, Empty> handler(Runnable work) {
        return ServerCalls.asyncUnaryCall((request, response) -> {
            work.run();
            response.onNext(request);
            response.onCompleted();
        });
    }

    /** Calls in bursts and then a few at a time, until the server's JIT compilers are nearly idle. */
    public static void warmUp(Child server, Channel channel, Supplier<MethodDescriptor<Empty, Empty>> methods)
            throws IOException {
        for (int round = 0; round < 12; round++) {
            double compiling = server.compilingSeconds();
            closedLoop(channel, methods, 200, 1.5);
            closedLoop(channel, methods, 4, 1);
            if (round > 1 && server.compilingSeconds() - compiling < 0.4) {
                return;
            }
        }
    }

    /** Keeps so many calls in flight for so long, and returns how many succeeded each second. */
    public static double closedLoop(
            Channel channel, Supplier<MethodDescriptor<Empty, Empty>> methods, int inFlight, double seconds) {
        LongAdder succeeded = new LongAdder();
        CountDownLatch stopped = new CountDownLatch(inFlight);
        long start = System.nanoTime();
        Runnable caller = new Runnable() {
            @Override
            public void run() {
                if (System.nanoTime() - start > seconds * 1e9) {
                    stopped.countDown();
                    return;
                }
                start(channel, methods.get(), CallOptions.DEFAULT.withDeadlineAfter(30, TimeUnit.SECONDS), status -> {
                    succeeded.add(status.isOk() ? 1 : 0);
                    run();
                });
            }
        };
        IntStream.range(0, inFlight).forEach(i -> caller.run());
        Uninterruptibles.awaitUninterruptibly(stopped);
        return succeeded.sum() / ((System.nanoTime() - start) / 1e9);
    }

    public static void start(
            Channel channel, MethodDescriptor<Empty, Empty> method, CallOptions options, Consumer<Status> ended) {
        ClientCall<Empty, Empty> call = channel.newCall(method, options);
        call.start(
                new ClientCall.Listener<Empty>() {
                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        ended.accept(status);
                    }
                },
                new Metadata());
        call.request(1);
        call.sendMessage(Empty.getDefaultInstance());
        call.halfClose();
    }
}
