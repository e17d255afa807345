package io.github.rpcresources.benchmarks.harness;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.stream.LongStream;

/** The JVM's own CPU clocks, so that a benchmark never takes the product's word for anything. */
public final class Cpu {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private Cpu() {}

    public static long threadNanos() {
        return THREADS.getCurrentThreadCpuTime();
    }

    public static long threadNanos(Thread thread) {
        return THREADS.getThreadCpuTime(thread.getId());
    }

    /** Returns the CPU of the other threads that are alive, which leaves out the JIT compilers and the collector. */
    public static long otherJavaThreadsNanos() {
        long own = Thread.currentThread().getId();
        return LongStream.of(THREADS.getAllThreadIds())
                .filter(id -> id != own)
                .map(id -> Math.max(0, THREADS.getThreadCpuTime(id)))
                .sum();
    }

    public static long processNanos() {
        return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getProcessCpuTime();
    }

    /** Uses at least this much of the thread's CPU, and returns how much it really used. */
    public static long spin(long cpuNanos) {
        long start = threadNanos();
        long used = 0;
        while (used < cpuNanos) {
            used = threadNanos() - start;
        }
        return used;
    }

    /** Returns the heap in use after a full collection. */
    public static long liveHeapBytes() {
        System.gc();
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
