package io.github.rpcresources.executor.internal;

import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.GcInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The real heap. */
final class JvmHeap implements Heap {
    @Override
    public boolean isOverAfterCollection(double share) {
        Runtime runtime = Runtime.getRuntime();
        long limit = (long) (share * (double) runtime.maxMemory());
        // Use now, garbage included, is cheap to read, and nearly always settles the question.
        if (runtime.totalMemory() - runtime.freeMemory() <= limit) {
            return false;
        }
        try {
            return usedAfterCollection() > limit;
        } catch (LinkageError firstUsedOnAFullHeap) {
            return true; // The JDK's classes failed to initialise, for good. Use now is all that there is to go by.
        }
    }

    static long usedAfterCollection() {
        List<MemoryPoolMXBean> pools = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .toList();
        try {
            return afterLatestCollection(pools);
        } catch (LinkageError noJdkManagement) {
            // Second best: a pool's own figure can be many collections old.
            return sum(pools, MemoryPoolMXBean::getCollectionUsage);
        }
    }

    private static long afterLatestCollection(List<MemoryPoolMXBean> pools) {
        long used = 0;
        long latestEnd = -1;
        for (var bean : ManagementFactory.getGarbageCollectorMXBeans()) {
            GcInfo last = bean instanceof GarbageCollectorMXBean collector ? collector.getLastGcInfo() : null;
            // The pauses of G1's marking cycle leave the young generation's garbage where it is.
            if (last != null && !bean.getName().equals("G1 Concurrent GC") && last.getEndTime() >= latestEnd) {
                Map<String, MemoryUsage> after = last.getMemoryUsageAfterGc();
                long total = sum(pools, pool -> after.get(pool.getName()));
                // The beans for the pauses of ZGC and Shenandoah report no usage.
                if (total > 0) {
                    used = total;
                    latestEnd = last.getEndTime();
                }
            }
        }
        return used;
    }

    private static long sum(List<MemoryPoolMXBean> pools, Function<MemoryPoolMXBean, @Nullable MemoryUsage> usageOf) {
        return pools.stream()
                .map(usageOf)
                .filter(Objects::nonNull)
                .mapToLong(MemoryUsage::getUsed)
                .sum();
    }

    @Override
    public void collect() {
        System.gc();
    }
}
