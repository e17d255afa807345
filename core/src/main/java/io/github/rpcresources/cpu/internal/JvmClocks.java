package io.github.rpcresources.cpu.internal;

import java.lang.management.ManagementFactory;
import java.lang.management.OperatingSystemMXBean;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.util.List;

/** The real clocks. Allocation and process CPU need the {@code jdk.management} module, and read -1 without it. */
public class JvmClocks implements Clocks {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final OperatingSystemMXBean SYSTEM = ManagementFactory.getOperatingSystemMXBean();
    private static final boolean EXTENDED = hasExtendedBeans();

    private final Path root;
    private final HiddenThreads hiddenThreads;
    private volatile double availableCores;

    public JvmClocks() {
        this(Path.of("/"));
    }

    /** Looks for Linux's files under the given root of the file system. */
    JvmClocks(Path root) {
        this.root = root;
        this.hiddenThreads = new HiddenThreads(root);
        this.availableCores = new CpuQuota(root).availableCores();
    }

    private static boolean hasExtendedBeans() {
        try {
            return THREADS instanceof com.sun.management.ThreadMXBean threads
                    && threads.isThreadAllocatedMemorySupported()
                    && SYSTEM instanceof com.sun.management.OperatingSystemMXBean;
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
        return THREADS.getCurrentThreadCpuTime();
    }

    @Override
    public long threadCpuNanos(Thread thread) {
        return THREADS.getThreadCpuTime(thread.getId());
    }

    @Override
    public long threadAllocatedBytes() {
        return EXTENDED ? ((com.sun.management.ThreadMXBean) THREADS).getCurrentThreadAllocatedBytes() : -1;
    }

    @Override
    public long threadAllocatedBytes(Thread thread) {
        return EXTENDED ? ((com.sun.management.ThreadMXBean) THREADS).getThreadAllocatedBytes(thread.getId()) : -1;
    }

    @Override
    public long processCpuNanos() {
        return EXTENDED ? ((com.sun.management.OperatingSystemMXBean) SYSTEM).getProcessCpuTime() : -1;
    }

    @Override
    public double availableCores() {
        return availableCores;
    }

    @Override
    public void rereadAvailableCores() {
        availableCores = new CpuQuota(root).availableCores();
    }

    @Override
    public List<HiddenThreads.Reading> hiddenThreads() {
        return hiddenThreads.read();
    }
}
