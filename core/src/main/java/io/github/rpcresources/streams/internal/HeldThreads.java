package io.github.rpcresources.streams.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts the threads of held senders, and keeps them to half of each executor. Any thread may use it. */
public final class HeldThreads {
    @GuardedBy("this")
    private final Map<Object, Integer> byExecutor = new HashMap<>();

    private final AtomicInteger count = new AtomicInteger();

    /**
     * Where a thread comes from.
     *
     * @param identity what all threads of that executor have in common
     * @param threads how many it can have
     */
    public record Source(Object identity, int threads) {
        /** Of a thread that no other work is waiting for. */
        public static final Source UNBOUNDED = new Source("", Integer.MAX_VALUE);

        /** Of a virtual thread that keeps its carrier while it waits. */
        public static final Source CARRIERS = new Source(
                Source.class,
                Integer.getInteger(
                        "jdk.virtualThreadScheduler.parallelism",
                        Runtime.getRuntime().availableProcessors()));
    }

    HeldThreads() {}

    /** Returns false, and counts nothing, if the executor cannot spare another thread. */
    public boolean tryAdd(Source source) {
        if (source.threads != Integer.MAX_VALUE) {
            synchronized (this) {
                if (byExecutor.getOrDefault(source.identity, 0) >= source.threads / 2) {
                    return false;
                }
                byExecutor.merge(source.identity, 1, Integer::sum);
            }
        }
        count.incrementAndGet();
        return true;
    }

    public void remove(Source source) {
        count.decrementAndGet();
        if (source.threads != Integer.MAX_VALUE) {
            synchronized (this) {
                byExecutor.computeIfPresent(source.identity, (same, held) -> held == 1 ? null : held - 1);
            }
        }
    }

    int count() {
        return count.get();
    }
}
