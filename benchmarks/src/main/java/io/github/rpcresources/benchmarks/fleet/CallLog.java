package io.github.rpcresources.benchmarks.fleet;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.Empty;
import io.github.rpcresources.benchmarks.harness.Arrivals;
import io.grpc.Attributes;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientStreamTracer;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** Makes calls at random moments until it is closed, and notes what becomes of each. */
final class CallLog implements AutoCloseable {
    static final double DEADLINE_MILLIS = 2000;

    private final long startNanos = System.nanoTime();
    private final Queue<Entry> entries = new ConcurrentLinkedQueue<>();
    private final AtomicInteger open = new AtomicInteger();
    private final Arrivals arrivals;

    /** @param port that of the replica, or 0 if it reached none */
    record Entry(double startSeconds, double millis, Status.Code code, int port) {}

    /** The calls that began in some stretch of time. */
    record Stretch(List<Entry> calls) {
        double shareOf(Predicate<Entry> kind) {
            return (double) calls.stream().filter(kind).count() / calls.size();
        }

        double lost() {
            return shareOf(call -> call.code != Status.Code.OK);
        }

        /** Returns a percentile of the calls that succeeded. */
        double millisAt(double quantile) {
            return quantile(
                    calls.stream().filter(call -> call.code == Status.Code.OK).mapToDouble(Entry::millis), quantile);
        }

        /** Returns the 99th percentile of all calls, where one that was lost took as long as its deadline. */
        double p99OfAll() {
            return quantile(
                    calls.stream().mapToDouble(call -> call.code == Status.Code.OK ? call.millis : DEADLINE_MILLIS),
                    0.99);
        }

        private static double quantile(DoubleStream values, double quantile) {
            double[] sorted = values.sorted().toArray();
            return sorted[(int) (quantile * (sorted.length - 1))];
        }
    }

    CallLog(Channel channel, MethodDescriptor<Empty, Empty> method, double perSecond, @Nullable String tenant) {
        this.arrivals = new Arrivals(perSecond, () -> call(channel, method, tenant));
    }

    private void call(Channel channel, MethodDescriptor<Empty, Empty> method, @Nullable String tenant) {
        double began = seconds();
        var headers = new Metadata();
        if (tenant != null) {
            headers.put(ReplicaService.TENANT, tenant);
        }
        open.incrementAndGet();
        var peer = new Peer();
        ClientCall<Empty, Empty> call = channel.newCall(
                method,
                CallOptions.DEFAULT
                        .withDeadlineAfter((long) DEADLINE_MILLIS, TimeUnit.MILLISECONDS)
                        .withStreamTracerFactory(peer));
        call.start(
                new ClientCall.Listener<Empty>() {
                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        entries.add(new Entry(began, 1e3 * (seconds() - began), status.getCode(), peer.port));
                        open.decrementAndGet();
                    }
                },
                headers);
        call.request(1);
        call.sendMessage(Empty.getDefaultInstance());
        call.halfClose();
    }

    /** Notes which replica a call is sent to, which the call itself no longer says once it has timed out. */
    private static final class Peer extends ClientStreamTracer.Factory {
        volatile int port;

        @Override
        public ClientStreamTracer newClientStreamTracer(ClientStreamTracer.StreamInfo info, Metadata headers) {
            return new ClientStreamTracer() {
                @Override
                public void streamCreated(Attributes transport, Metadata sent) {
                    if (transport.get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR) instanceof InetSocketAddress remote) {
                        port = remote.getPort();
                    }
                }
            };
        }
    }

    double seconds() {
        return (System.nanoTime() - startNanos) / 1e9;
    }

    void runUntil(double seconds) {
        Uninterruptibles.sleepUninterruptibly((long) (1e3 * (seconds - seconds())), TimeUnit.MILLISECONDS);
    }

    /** Call it once this is closed. */
    Stretch between(double fromSeconds, double untilSeconds) {
        return new Stretch(entries.stream()
                .filter(call -> call.startSeconds >= fromSeconds && call.startSeconds < untilSeconds)
                .toList());
    }

    /** Waits for the calls that are still open. */
    @Override
    public void close() {
        arrivals.close();
        while (open.get() > 0) {
            LockSupport.parkNanos(1_000_000);
        }
    }
}
