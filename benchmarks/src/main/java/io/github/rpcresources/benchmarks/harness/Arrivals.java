package io.github.rpcresources.benchmarks.harness;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.Empty;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Makes calls at random moments, whatever becomes of them, until it is closed. */
public final class Arrivals implements AutoCloseable {
    private final Thread thread;
    private volatile boolean closed;

    /** Each arrival runs the action. */
    public Arrivals(double perSecond, Runnable arrive) {
        var random = new SplittableRandom(26);
        thread = new Thread(() -> {
            for (long due = System.nanoTime(); !closed; due += (long) (random.nextExponential() * 1e9 / perSecond)) {
                while (!closed && due - System.nanoTime() > 0) {
                    LockSupport.parkNanos(due - System.nanoTime());
                }
                if (!closed) {
                    arrive.run();
                }
            }
        });
        thread.start();
    }

    public static void call(Channel channel, MethodDescriptor<Empty, Empty> method, int deadlineSeconds) {
        Calls.start(
                channel,
                method,
                CallOptions.DEFAULT.withDeadlineAfter(deadlineSeconds, TimeUnit.SECONDS),
                status -> {});
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
        Uninterruptibles.joinUninterruptibly(thread);
    }
}
