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
    private static final int MAX_REFUSAL_THREADS = 64;
    private static final int MAX_STAGE_THREADS = 64;

    private final Recovery noThread =
            new Recovery(RpcResources.class, "A call could not be passed to another thread, so it goes on where it is");
    private final AlarmThread timer = new AlarmThread(
            new DaemonThreads("timer"),
            System::nanoTime,
            new Recovery(SlotPool.class, "The timer could not end the waits that are over, and will try again"));
    private final ElasticPool refusals =
            new ElasticPool(new DaemonThreads("refusals"), MAX_REFUSAL_THREADS, this::helpsWithRefusals, noThread);

    /** Like grpc-java's default executor, it has at most one thread for each open call. */
    private final ElasticPool calls = unboundedPool("call");

    /** These only submit to the app's executors, so they never have a thread-local for one of those to copy. */
    private final ElasticPool handovers = unboundedPool("handover");

    private final ScheduledThreadPoolExecutor expiries =
            new ScheduledThreadPoolExecutor(1, new DaemonThreads("expiries"), new ThreadPoolExecutor.DiscardPolicy());
    private final ElasticPool stages = ElasticPool.queueing(new DaemonThreads("stage"), MAX_STAGE_THREADS, noThread);

    private volatile @Nullable Sampler sampler;

    Threads() {
        expiries.setRemoveOnCancelPolicy(true);
        expiries.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    private ElasticPool unboundedPool(String job) {
        return ElasticPool.queueing(new DaemonThreads(job), Integer.MAX_VALUE, noThread);
    }

    private boolean helpsWithRefusals(int backlog) {
        Sampler started = sampler;
        return backlog >= MAX_QUEUED_REFUSALS
                && !timer.isCurrentThread()
                && (started == null || !started.isCurrentThread());
    }

    void startSampler(Duration interval, List<Runnable> jobs) {
        Sampler started = new Sampler(interval, jobs);
        started.start();
        sampler = started;
    }

    AlarmTimer timer() {
        return timer;
    }

    /** Runs the app's work that has waited for a slot. The thread that ended the wait belongs to somebody else. */
    void runStages(Runnable work) {
        stages.execute(work);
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
     * Closes a call that was refused while it waited. That runs the app's interceptors, so one that blocks holds up only
     * its own thread. If all of those fall behind, the caller must help, since each queued refusal still holds its
     * request. The timer and the sampler never do.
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

    /** Like {@link #schedule}, for a task that may block or run the app's code. */
    public void scheduleAside(long delayNanos, Runnable task) {
        schedule(delayNanos, () -> runAside(task));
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
