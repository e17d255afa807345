package io.github.rpcresources.benchmarks.harness;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The JVM's own CPU clocks, so that a benchmark never takes the product's word for anything. */
public final class Cpu {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    @SuppressWarnings("UnusedVariable") // Written so that the arithmetic is not optimised away.
    private static volatile long sink;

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

    /** Does a fixed amount of arithmetic. Unlike {@link #spin} it needs no clock, and a virtual thread has none. */
    public static void compute(long rounds) {
        long value = rounds;
        for (long i = 0; i < rounds; i++) {
            value = (value ^ (value >>> 29)) * 0x9E3779B97F4A7C15L;
        }
        sink = value;
    }

    /** Measures how many rounds of {@link #compute} take a microsecond of CPU. Call it on a platform thread. */
    public static double roundsPerMicro() {
        IntStream.range(0, 2000).forEach(i -> compute(50_000));
        long start = threadNanos();
        compute(100_000_000);
        return 100_000_000 / ((threadNanos() - start) / 1e3);
    }

    /** Returns the heap in use after a full collection. */
    public static long liveHeapBytes() {
        System.gc();
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
