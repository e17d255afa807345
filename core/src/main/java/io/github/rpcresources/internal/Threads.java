package io.github.rpcresources.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.util.internal.AlarmThread;
import io.github.rpcresources.util.internal.AlarmTimer;
import io.github.rpcresources.util.internal.DaemonThreads;
import io.github.rpcresources.util.internal.Recovery;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The engine's own threads, all daemons. Only the sampler exists before it is needed, and no throw ends any. */
public final class Threads {
    private static final int MAX_QUEUED_REFUSALS = 1000;
    private static final int MAX_REFUSAL_THREADS = 16;
    private static final int MAX_STAGE_THREADS = 64;

    private final Recovery noThread =
            new Recovery(RpcResources.class, "A call could not be passed to another thread, so it goes on where it is");
    private final AlarmThread timer = new AlarmThread(
            new DaemonThreads("timer"),
            System::nanoTime,
            new Recovery(SlotPool.class, "The timer could not end the waits that are over, and will try again"));
    private final ElasticPool refusals = pool("refusals", MAX_QUEUED_REFUSALS, MAX_REFUSAL_THREADS);

    /** Like grpc-java's default executor, it has at most one thread for each open call. */
    private final ElasticPool calls = pool("call", 0, Integer.MAX_VALUE);

    /** These only submit to the app's executors, so they never have a thread-local for one of those to copy. */
    private final ElasticPool handovers = pool("handover", 0, Integer.MAX_VALUE);

    private final ScheduledThreadPoolExecutor expiries =
            new ScheduledThreadPoolExecutor(1, new DaemonThreads("expiries"), new ThreadPoolExecutor.DiscardPolicy());
    private final ElasticPool stages = ElasticPool.queueing(new DaemonThreads("stage"), MAX_STAGE_THREADS, noThread);

    private volatile @Nullable Sampler sampler;

    Threads() {
        expiries.setRemoveOnCancelPolicy(true);
        expiries.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    private ElasticPool pool(String job, int maxBacklog, int maxThreads) {
        return new ElasticPool(new DaemonThreads(job), maxBacklog, maxThreads, noThread);
    }

    void startSampler(Duration interval, List<Runnable> jobs) {
        Sampler started = new Sampler(interval, jobs);
        started.start();
        sampler = started;
    }

    AlarmTimer timer() {
        return timer;
    }

    /** Runs the app's stages of a future here, unless this is a thread that everybody depends on: they may block. */
    void runStages(Runnable completion) {
        Sampler started = sampler;
        if (timer.isCurrentThread() || (started != null && started.isCurrentThread())) {
            stages.execute(completion);
        } else {
            completion.run();
        }
    }

    /** Runs a task that passes a call on to the app's executor. */
    public void handOver(Runnable task) {
        handovers.execute(task);
    }

    /** Resumes a call that has been given its slot, where the app's own executor is unknown or will not. */
    public void resumeCall(Runnable task) {
        calls.execute(task);
    }

    /**
     * Closes a call that was refused while it waited. One thread normally does these. If the app's interceptors make it
     * fall behind, a few more join it, and then the caller must help: each queued refusal still holds its request.
     */
    public void refuseCall(Runnable task) {
        refusals.execute(task);
    }

    /** Runs a task after a delay, on the one thread for that, so it must not block. It may be called under any lock. */
    @CanIgnoreReturnValue
    public Future<?> schedule(long delayNanos, Runnable task) {
        return expiries.schedule(
                () -> {
                    try {
                        task.run();
                    } catch (Throwable thrown) {
                        Recovery.reportUncaught(thrown);
                    }
                },
                delayNanos,
                TimeUnit.NANOSECONDS);
    }

    /** Runs a task that may block or run the app's code, so that it holds up nothing else. */
    public void runAside(Runnable task) {
        calls.execute(task);
    }

    void close() {
        Sampler started = sampler;
        if (started != null) {
            started.close();
        }
        timer.close();
        expiries.shutdown();
        refusals.close();
        calls.close();
        handovers.close();
        stages.close();
    }
}
