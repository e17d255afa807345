package io.github.rpcresources.benchmarks.harness;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.Empty;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * Sends calls on a schedule drawn beforehand, whatever becomes of earlier ones. Latency and the deadline both count
 * from when a call should have been sent, so a generator that falls behind hides nothing.
 */
public final class OpenLoop {
    /** The generator shares the server's cores, so it wakes no more often than this and sends all that is due. */
    private static final long TICK_NANOS = 1_000_000;

    private final List<Call> calls = new ArrayList<>();
    private final Random random = new Random();
    private double sendingSeconds;

    /** One call, and in the end its outcome. */
    public static final class Call {
        public final MethodDescriptor<Empty, Empty> method;
        public final long dueNanos;
        public Status.Code code = Status.Code.UNKNOWN;
        public long latencyNanos;

        private Call(MethodDescriptor<Empty, Empty> method, long dueNanos) {
            this.method = method;
            this.dueNanos = dueNanos;
        }

        public boolean succeeded() {
            return code == Status.Code.OK;
        }
    }

    /** Adds Poisson arrivals between two times, in seconds from the start. */
    @CanIgnoreReturnValue
    public OpenLoop add(MethodDescriptor<Empty, Empty> method, double perSecond, double from, double to) {
        for (double at = from + random.nextExponential() / perSecond;
                at < to;
                at += random.nextExponential() / perSecond) {
            calls.add(new Call(method, (long) (at * 1e9)));
        }
        return this;
    }

    /** Sends everything, and returns the calls in order once all have ended. */
    public List<Call> run(BareClient client, Duration deadline) throws IOException {
        calls.sort(Comparator.comparingLong(call -> call.dueNanos));
        CountDownLatch ended = new CountDownLatch(calls.size());
        long start = System.nanoTime();
        for (Call call : calls) {
            long due = start + call.dueNanos;
            while (due - System.nanoTime() > 0) {
                client.flush();
                LockSupport.parkNanos(Math.max(TICK_NANOS, due - System.nanoTime()));
            }
            long leftMicros = Math.max(1, (due + deadline.toNanos() - System.nanoTime()) / 1000);
            client.start(call.method.getFullMethodName(), leftMicros, code -> {
                call.latencyNanos = System.nanoTime() - due;
                call.code = call.latencyNanos > deadline.toNanos() ? Status.Code.DEADLINE_EXCEEDED : code;
                ended.countDown();
            });
        }
        client.flush();
        sendingSeconds = (System.nanoTime() - start) / 1e9;
        Figures.check(Uninterruptibles.awaitUninterruptibly(ended, 2, TimeUnit.MINUTES), "Some calls never ended");
        return calls;
    }

    /** Returns the rate at which calls were really sent. */
    public double offeredPerSecond() {
        return calls.size() / sendingSeconds;
    }

    /** Returns a percentile of the calls' latencies, in milliseconds, or 0 if there are none. */
    public static double percentileMillis(Stream<Call> calls, double percent) {
        long[] sorted = calls.mapToLong(call -> call.latencyNanos).sorted().toArray();
        return sorted.length == 0 ? 0 : sorted[(int) Math.ceil(sorted.length * percent / 100) - 1] / 1e6;
    }
}
