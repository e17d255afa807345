package io.github.rpcresources.benchmarks.time;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.time.TimeKind;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.ServerStreamTracer;
import io.grpc.Status;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/**
 * Where the planted methods' time really goes, by a tracer and stopwatches of the benchmark's own. A call's time runs from its arrival
 * to its close, and a wait counts only within that.
 */
final class Truth extends ServerStreamTracer.Factory {
    private static final Context.Key<Call> CALL = Context.key("truth");

    private final Map<String, Queue<Call>> calls = new ConcurrentHashMap<>();

    Truth() {
        for (Plant plant : Plant.values()) {
            calls.put(Calls.method(plant.name()).getFullMethodName(), new ConcurrentLinkedQueue<>());
        }
    }

    /** A stretch of one kind. It ends with its call, unless it is closed before. */
    static final class Stretch implements AutoCloseable {
        private final TimeKind kind;
        private final long fromNanos;
        private volatile long toNanos = Long.MAX_VALUE;

        private Stretch(TimeKind kind, long fromNanos) {
            this.kind = kind;
            this.fromNanos = fromNanos;
        }

        @Override
        public void close() {
            toNanos = System.nanoTime();
        }
    }

    static final class Call extends ServerStreamTracer {
        private final Stretch whole = new Stretch(TimeKind.OTHER, System.nanoTime());
        private final long pausedAtArrival = pausedNanos();
        private final Queue<Stretch> stretches = new ConcurrentLinkedQueue<>();
        private final Stretch beforeHandler = begin(TimeKind.EXECUTOR);

        Stretch begin(TimeKind kind) {
            return begin(kind, System.nanoTime());
        }

        private Stretch begin(TimeKind kind, long fromNanos) {
            var stretch = new Stretch(kind, fromNanos);
            stretches.add(stretch);
            return stretch;
        }

        /** Adds a wait of which only the length is known. */
        void add(TimeKind kind, long nanos) {
            begin(kind, whole.fromNanos).toNanos = whole.fromNanos + nanos;
        }

        void handlerStarts() {
            beforeHandler.close();
        }

        synchronized void close() {
            if (whole.toNanos == Long.MAX_VALUE) {
                add(TimeKind.GC, pausedNanos() - pausedAtArrival);
                whole.close();
            }
        }

        @Override
        public Context filterContext(Context context) {
            return context.withValue(CALL, this);
        }

        @Override
        public void streamClosed(Status status) {
            close();
        }

        private long nanosOf(Stretch stretch, long now) {
            return Math.max(0, Math.min(now, Math.min(whole.toNanos, stretch.toNanos)) - stretch.fromNanos);
        }
    }

    private static long pausedNanos() {
        return TimeUnit.MILLISECONDS.toNanos(ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionTime)
                .sum());
    }

    /** Returns how long the kernel says that this thread, or its carrier, has waited for a core. */
    static long waitedForCoreNanos() throws IOException {
        return Long.parseLong(
                Files.readString(Path.of("/proc/thread-self/schedstat")).split(" ", -1)[1]);
    }

    static Call current() {
        return CALL.get();
    }

    @Override
    public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
        var call = new Call();
        Queue<Call> kept = calls.get(method);
        if (kept != null) {
            kept.add(call);
        }
        return call;
    }

    double share(String method, TimeKind kind) {
        long now = System.nanoTime();
        double ofKind = 0;
        double all = 0;
        for (Call call : requireNonNull(calls.get(method))) {
            all += (double) call.nanosOf(call.whole, now);
            ofKind += (double) call.stretches.stream()
                    .filter(stretch -> stretch.kind == kind)
                    .mapToLong(stretch -> call.nanosOf(stretch, now))
                    .sum();
        }
        return ofKind / all;
    }
}
