package io.github.rpcresources.util.internal;

import java.lang.management.ManagementFactory;
import java.lang.management.OperatingSystemMXBean;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.util.function.LongSupplier;

/** The real clocks. Allocation and process CPU need the {@code jdk.management} module, and read -1 without it. */
public class JvmClocks implements Clocks {
    private final Path root;
    private final ThreadMXBean threads;
    private final OperatingSystemMXBean system = ManagementFactory.getOperatingSystemMXBean();
    private final boolean extended;
    private final GcClock gc = new GcClock();
    private volatile CpuQuota quota;

    public JvmClocks() {
        this(Path.of("/"), ManagementFactory.getThreadMXBean());
    }

    /** Looks for Linux's files under the given root of the file system. */
    public JvmClocks(Path root, ThreadMXBean threads) {
        this.root = root;
        this.threads = threads;
        this.extended = hasExtendedBeans();
        this.quota = new CpuQuota(root);
    }

    private boolean hasExtendedBeans() {
        try {
            return threads instanceof com.sun.management.ThreadMXBean more
                    && more.isThreadAllocatedMemorySupported()
                    && system instanceof com.sun.management.OperatingSystemMXBean;
        } catch (LinkageError absent) {
            return false;
        }
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public long threadCpuNanos() {
        try {
            return threads.getCurrentThreadCpuTime();
        } catch (RuntimeException unsupported) {
            return -1;
        }
    }

    @Override
    public long threadCpuNanos(Thread thread) {
        return orUnknown(() -> threads.getThreadCpuTime(thread.getId()));
    }

    @Override
    public long threadAllocatedBytes() {
        try {
            return extended ? ((com.sun.management.ThreadMXBean) threads).getCurrentThreadAllocatedBytes() : -1;
        } catch (RuntimeException unsupported) {
            return -1;
        }
    }

    @Override
    public long threadAllocatedBytes(Thread thread) {
        return extended
                ? orUnknown(() -> ((com.sun.management.ThreadMXBean) threads).getThreadAllocatedBytes(thread.getId()))
                : -1;
    }

    @Override
    public long processCpuNanos() {
        return extended ? orUnknown(() -> ((com.sun.management.OperatingSystemMXBean) system).getProcessCpuTime()) : -1;
    }

    /** Not for the calling thread's clocks, whose reading must allocate nothing. */
    private static long orUnknown(LongSupplier clock) {
        try {
            return clock.getAsLong();
        } catch (RuntimeException unsupported) {
            return -1;
        }
    }

    @Override
    public double availableCores() {
        return quota.availableCores();
    }

    @Override
    public void rereadAvailableCores() {
        quota = new CpuQuota(root);
    }

    @Override
    public CpuContention contention() {
        return quota.readContention();
    }

    @Override
    public long gcPausedNanos() {
        return gc.pausedNanos();
    }

    @Override
    public void rereadGcPauses() {
        gc.reread();
    }

    @Override
    public Path threadFolder() {
        return root.resolve("proc/self/task");
    }
}
