package io.github.rpcresources.benchmarks.overload;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.proto.Job;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Value;

/** Does jobs on the calling thread. Like most handlers, it does not look whether the caller is still there. */
final class Worker {
    private static final int POLL_MILLIS = 20;
    private static final int GRACE_POLLS = 10;
    private static final long RESTING_NANOS_PER_POLL = 2_000_000;

    private final Semaphore database;
    private final boolean virtual;
    private final double roundsPerMicro;
    private final AtomicInteger running = new AtomicInteger();
    private volatile boolean discarding;
    private volatile @Nullable Thread lastThread;

    Worker(@Value("${benchmark.setup}") Setup setup, @Value("${benchmark.rounds-per-micro}") double roundsPerMicro) {
        this.database = new Semaphore(setup.connections(), true);
        this.virtual = setup.hasVirtualThreads();
        this.roundsPerMicro = roundsPerMicro;
    }

    void run(Job job) {
        lastThread = Thread.currentThread();
        running.incrementAndGet();
        if (job.getCpuMicros() > 0 && !discarding) {
            compute(job.getCpuMicros());
        }
        pause(job.getWaitMicros());
        if (job.getQueryMicros() > 0) {
            database.acquireUninterruptibly();
            pause(job.getQueryMicros());
            database.release();
        }
        running.decrementAndGet();
    }

    /**
     * Waits until no job runs and the other threads rest too: an event loop that was starved may have thousands of
     * requests still to read. A backlog that would outlast a short grace is thrown away, to save the suite's time.
     */
    void drain() throws InterruptedException {
        for (int polls = 0, idlePolls = 0; idlePolls < 2; polls++) {
            discarding = polls >= GRACE_POLLS;
            long before = Cpu.otherJavaThreadsNanos();
            Thread.sleep(POLL_MILLIS);
            boolean resting = Math.abs(Cpu.otherJavaThreadsNanos() - before) < RESTING_NANOS_PER_POLL;
            idlePolls = resting && running.get() == 0 ? idlePolls + 1 : 0;
        }
        discarding = false;
    }

    /** Describes the thread that ran the last job. */
    String lastThread() {
        return String.valueOf(lastThread);
    }

    private void compute(int micros) {
        if (virtual) {
            Cpu.compute((long) (micros * roundsPerMicro));
        } else {
            Cpu.spin(micros * 1000L);
        }
    }

    private void pause(int micros) {
        if (micros > 0 && !discarding) {
            Uninterruptibles.sleepUninterruptibly(micros, TimeUnit.MICROSECONDS);
        }
    }
}
