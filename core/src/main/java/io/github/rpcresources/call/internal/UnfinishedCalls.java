package io.github.rpcresources.call.internal;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finishes the calls whose last callback never comes, as when the app's executor rejects it. Only figures depend on this: a
 * call's slot has gone back by then.
 *
 * <p>Nearly every call gets that callback a moment after its transport has closed it. So a closed call is only put in a ring,
 * and looked at when another takes its place, or at the next {@link #tick}. If it is still unfinished then, it is overdue,
 * and has at least one whole tick more. Each call leaves the ring by one atomic swap, so none is lost.
 */
final class UnfinishedCalls {
    private static final int RING_LENGTH = 512;

    /** Event loops that run side by side mostly write to different rings. */
    private final Ring[] rings = IntStream.range(
                    0, Math.min(16, Runtime.getRuntime().availableProcessors()))
            .mapToObj(any -> new Ring())
            .toArray(Ring[]::new);

    /** Each with whether a tick has seen it. */
    private final Map<CallLife, Boolean> overdue = new ConcurrentHashMap<>();

    private static final class Ring {
        /** A race on this only pushes a call out early. */
        int next;

        final AtomicReferenceArray<@Nullable CallLife> calls = new AtomicReferenceArray<>(RING_LENGTH);
    }

    /** Takes a call that its transport has closed. Any thread may call this. */
    void add(CallLife closed) {
        Ring ring = rings[(int) (Thread.currentThread().getId() % rings.length)];
        keepIfUnfinished(ring.calls.getAndSet(ring.next++ & (RING_LENGTH - 1), closed));
    }

    private void keepIfUnfinished(@Nullable CallLife call) {
        if (call != null && !call.isFinished()) {
            overdue.put(call, false);
        }
    }

    /** For the sampler only. */
    void tick() {
        for (Ring ring : rings) {
            for (int i = 0; i < RING_LENGTH; i++) {
                if (ring.calls.get(i) != null) {
                    keepIfUnfinished(ring.calls.getAndSet(i, null));
                }
            }
        }
        overdue.forEach((call, seen) -> {
            if (seen || call.isFinished()) {
                overdue.remove(call);
                call.finish();
            } else {
                overdue.replace(call, true);
            }
        });
    }
}
