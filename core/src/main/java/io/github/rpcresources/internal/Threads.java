package io.github.rpcresources.internal;

import io.github.rpcresources.util.internal.WarnOnce;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The engine's own threads, all daemons. Only the sampler exists before it is needed. */
public final class Threads {
    private static final int MAX_QUEUED_REFUSALS = 1000;
    private static final int MAX_REFUSAL_THREADS = 16;

    private final ScheduledThreadPoolExecutor sampler = new ScheduledThreadPoolExecutor(1, named("sampler"));
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, named("timer"));
    private final ExecutorService refusals = new ThreadPoolExecutor(
            1,
            MAX_REFUSAL_THREADS,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(MAX_QUEUED_REFUSALS),
            named("refusals"));

    /** Like grpc-java's default executor, it has at most one thread for each open call. */
    private final ExecutorService calls = Executors.newCachedThreadPool(named("call"));

    /** These only submit to the app's executors, so they never have a thread-local for one of those to copy. */
    private final ExecutorService handovers = Executors.newCachedThreadPool(named("handover"));

    private final WarnOnce samplerFailed = new WarnOnce(Threads.class);

    Threads() {
        timer.setRemoveOnCancelPolicy(true);
    }

    private static ThreadFactory named(String job) {
        AtomicInteger count = new AtomicInteger();
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        return task -> {
            // Whichever call happens to start a thread must not leave its inheritable thread-locals in it.
            Thread thread = new Thread(null, task, "rpc-resources-" + job + "-" + count.incrementAndGet(), 0, false);
            thread.setContextClassLoader(loader);
            thread.setDaemon(true);
            return thread;
        };
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The task catches everything, and ends with the executor.
    void startSampler(Duration interval, List<Runnable> jobs) {
        Runnable round = () -> {
            for (Runnable job : jobs) {
                try {
                    job.run();
                } catch (RuntimeException | Error e) {
                    samplerFailed.warn("The sampler failed a round, and goes on", e);
                }
            }
        };
        sampler.scheduleWithFixedDelay(round, interval.toNanos(), interval.toNanos(), TimeUnit.NANOSECONDS);
    }

    ScheduledExecutorService timer() {
        return timer;
    }

    /** Runs a task that passes a call on to the app's executor. */
    public void handOver(Runnable task) {
        runOn(handovers, task);
    }

    /** Resumes a call that has been given its slot, where the app's own executor is unknown or will not. */
    public void resumeCall(Runnable task) {
        runOn(calls, task);
    }

    /**
     * Closes a call that was refused while it waited. One thread normally does these. If the app's interceptors make it
     * fall behind, a few more join it, and then the caller must help: each queued refusal still holds its request.
     */
    public void refuseCall(Runnable task) {
        runOn(refusals, task);
    }

    private static void runOn(ExecutorService executor, Runnable task) {
        try {
            executor.execute(task);
        } catch (RejectedExecutionException fullOrClosed) {
            task.run();
        }
    }

    void close() {
        sampler.shutdownNow();
        timer.shutdownNow();
        refusals.shutdown();
        calls.shutdown();
        handovers.shutdown();
    }
}
