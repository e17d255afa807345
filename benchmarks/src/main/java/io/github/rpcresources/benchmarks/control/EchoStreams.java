package io.github.rpcresources.benchmarks.control;

import com.google.protobuf.Int64Value;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;

/** Streams of numbered messages, one after another, each checked as it comes back. */
final class EchoStreams {
    private static final int MESSAGES_PER_STREAM = 2000;
    private static final int IN_FLIGHT = 200;

    final LongAdder sent = new LongAdder();
    final LongAdder lost = new LongAdder();

    private final Channel channel;

    EchoStreams(Channel channel) {
        this.channel = channel;
    }

    void runWhile(BooleanSupplier goesOn) {
        while (goesOn.getAsBoolean()) {
            runOne();
        }
    }

    private void runOne() {
        var window = new Semaphore(IN_FLIGHT);
        var ended = new CompletableFuture<Status>();
        var inOrder = new AtomicLong();
        StreamObserver<Int64Value> requests = ClientCalls.asyncBidiStreamingCall(
                channel.newCall(ControlledApp.ECHO, CallOptions.DEFAULT.withDeadlineAfter(60, TimeUnit.SECONDS)),
                new StreamObserver<>() {
                    @Override
                    public void onNext(Int64Value echo) {
                        inOrder.compareAndSet(echo.getValue(), echo.getValue() + 1);
                        window.release();
                    }

                    @Override
                    public void onError(Throwable failure) {
                        ended.complete(Status.fromThrowable(failure));
                        window.release(MESSAGES_PER_STREAM);
                    }

                    @Override
                    public void onCompleted() {
                        ended.complete(Status.OK);
                    }
                });
        for (int i = 0; i < MESSAGES_PER_STREAM; i++) {
            window.acquireUninterruptibly();
            requests.onNext(Int64Value.of(i));
        }
        requests.onCompleted();
        boolean refusedAtTheDoor = ended.join().getCode() == Status.Code.RESOURCE_EXHAUSTED && inOrder.get() == 0;
        if (!refusedAtTheDoor) {
            sent.add(MESSAGES_PER_STREAM);
            lost.add(MESSAGES_PER_STREAM - inOrder.get());
        }
    }
}
