package io.github.rpcresources.testing;

import io.github.rpcresources.util.internal.Clocks;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Clocks that move only when told. Wall time starts just short of overflow. Each thread has its own CPU clock. */
public class FakeClocks implements Clocks {
    private final AtomicLong nanos = new AtomicLong(Long.MAX_VALUE - TimeUnit.MILLISECONDS.toNanos(5));
    private final AtomicLong processCpu = new AtomicLong();
    private final AtomicLong paused = new AtomicLong();
    private final Map<Thread, Long> cpu = new ConcurrentHashMap<>();
    private final Map<Thread, Long> allocated = new ConcurrentHashMap<>();
    private volatile long stepNanos = 1;
    private volatile double cores = 2;

    /** Spends time on the calling thread's core. */
    public void work(Duration time) {
        cpu.merge(Thread.currentThread(), time.toNanos(), Long::sum);
        processCpu.addAndGet(time.toNanos());
        pass(time);
    }

    /** Lets wall time pass with no CPU used. */
    public void pass(Duration time) {
        nanos.addAndGet(time.toNanos());
    }

    /** Lets time pass in a pause of the garbage collector. */
    public void pause(Duration time) {
        paused.addAndGet(time.toNanos());
        pass(time);
    }

    @Override
    public long gcPausedNanos() {
        return paused.get();
    }

    public void allocate(long bytes) {
        allocated.merge(Thread.currentThread(), bytes, Long::sum);
    }

    /** Makes the thread CPU clocks move in steps, as on Windows. */
    public void setCpuStep(Duration step) {
        stepNanos = step.toNanos();
    }

    public void setAvailableCores(double cores) {
        this.cores = cores;
    }

    @Override
    public long nanoTime() {
        return nanos.get();
    }

    @Override
    public long threadCpuNanos() {
        return threadCpuNanos(Thread.currentThread());
    }

    @Override
    public long threadCpuNanos(Thread thread) {
        long exact = cpu.getOrDefault(thread, 0L);
        return exact - exact % stepNanos;
    }

    @Override
    public long threadAllocatedBytes() {
        return threadAllocatedBytes(Thread.currentThread());
    }

    @Override
    public long threadAllocatedBytes(Thread thread) {
        return allocated.getOrDefault(thread, 0L);
    }

    @Override
    public long processCpuNanos() {
        return processCpu.get();
    }

    @Override
    public double availableCores() {
        return cores;
    }
}
