package io.github.rpcresources.benchmarks.background;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.executor.Tasks;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** Background work that runs until it is stopped, and keeps count of what it used by its threads' own clocks. */
final class Load implements AutoCloseable {
    private final LongAdder used = new LongAdder();
    private final CountDownLatch stopped;
    private volatile boolean stopping;

    private Load(int tasks) {
        this.stopped = new CountDownLatch(tasks);
    }

    /** Long tasks that repeat a step, which returns what it used, with a checkpoint after each. */
    static Load longTasks(Executor executor, int tasks, LongSupplier step) {
        Load load = new Load(tasks);
        IntStream.range(0, tasks)
                .forEach(i -> executor.execute(() -> {
                    while (!load.stopping) {
                        load.used.add(step.getAsLong());
                        Tasks.checkpoint();
                    }
                    load.stopped.countDown();
                }));
        return load;
    }

    /** Short tasks that each do one step, never check in, and submit their successor. */
    static Load shortTasks(Executor executor, int tasks, LongSupplier step) {
        Load load = new Load(tasks);
        Runnable task = new Runnable() {
            @Override
            public void run() {
                if (load.stopping) {
                    load.stopped.countDown();
                } else {
                    load.used.add(step.getAsLong());
                    executor.execute(this);
                }
            }
        };
        IntStream.range(0, tasks).forEach(i -> executor.execute(task));
        return load;
    }

    /**
     * Returns a step that spins, and gives all the CPU that its thread has used since its last step, checkpoints
     * included.
     */
    static LongSupplier spinning(long nanos) {
        ThreadLocal<long[]> last = ThreadLocal.withInitial(() -> new long[] {Cpu.threadNanos()});
        return () -> {
            long[] reading = last.get();
            long before = reading[0];
            Cpu.spin(nanos);
            reading[0] = Cpu.threadNanos();
            return reading[0] - before;
        };
    }

    long used() {
        return used.sum();
    }

    /** Returns the use per second over the next so many seconds. */
    double perSecond(double seconds) throws InterruptedException {
        long before = used();
        long start = System.nanoTime();
        Thread.sleep((long) (seconds * 1000));
        return (used() - before) / ((System.nanoTime() - start) / 1e9);
    }

    @Override
    public void close() {
        stopping = true;
        Figures.check(Uninterruptibles.awaitUninterruptibly(stopped, 1, TimeUnit.MINUTES), "A task never ended");
    }
}
