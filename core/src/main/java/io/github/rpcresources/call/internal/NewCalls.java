package io.github.rpcresources.call.internal;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Hands the calls that last from the threads that begin them to the sampler, with no lock and at almost no cost to the rest.
 *
 * <p>Nearly every call is over in a moment. So a new one is only put in a ring, and looked at when another takes its place, or
 * when the ring is {@linkplain #drain drained}. Each call leaves the ring by one atomic swap, so none is lost or handed on twice.
 */
final class NewCalls {
    private static final int RING_LENGTH = 512;

    /** Threads that run side by side mostly write to different rings. */
    private final Ring[] rings = IntStream.range(
                    0, Math.min(16, Runtime.getRuntime().availableProcessors()))
            .mapToObj(any -> new Ring())
            .toArray(Ring[]::new);

    /** Calls that were unfinished when their places were taken. */
    private final Queue<ActiveCall> pushedOut = new ConcurrentLinkedQueue<>();

    private final AtomicInteger pushedOutCount = new AtomicInteger();

    private static final class Ring {
        /** A race on this only pushes a call out early. */
        int next;

        final AtomicReferenceArray<@Nullable ActiveCall> calls = new AtomicReferenceArray<>(RING_LENGTH);
    }

    void add(ActiveCall call) {
        Ring ring = rings[(int) (Thread.currentThread().getId() % rings.length)];
        ActiveCall older = ring.calls.getAndSet(ring.next++ & (RING_LENGTH - 1), call);
        if (older != null && !older.isFinished()) {
            // Two are checked for each that comes, so finished calls do not pile up while the sampler waits for a core.
            keepIfUnfinished(takePushedOut());
            keepIfUnfinished(takePushedOut());
            keepIfUnfinished(older);
        }
    }

    private void keepIfUnfinished(@Nullable ActiveCall call) {
        if (call != null && !call.isFinished() && pushedOutCount.get() < OpenCalls.MAX_CALLS) {
            pushedOutCount.incrementAndGet();
            pushedOut.add(call);
        }
    }

    private @Nullable ActiveCall takePushedOut() {
        ActiveCall call = pushedOut.poll();
        if (call != null) {
            pushedOutCount.decrementAndGet();
        }
        return call;
    }

    /** Returns how many calls it holds beside those in the rings. */
    int pushedOutCount() {
        return pushedOutCount.get();
    }

    /** Gives up every call, and shows those that have not finished. For one thread at a time. */
    void drain(Consumer<ActiveCall> unfinished) {
        for (Ring ring : rings) {
            for (int i = 0; i < RING_LENGTH; i++) {
                if (ring.calls.get(i) != null) {
                    show(ring.calls.getAndSet(i, null), unfinished);
                }
            }
        }
        for (int left = pushedOutCount.get(); left > 0; left--) {
            show(takePushedOut(), unfinished);
        }
    }

    private static void show(@Nullable ActiveCall call, Consumer<ActiveCall> unfinished) {
        if (call != null && !call.isFinished()) {
            unfinished.accept(call);
        }
    }
}
