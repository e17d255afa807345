package io.github.rpcresources.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.spi.BackgroundThreads;
import io.github.rpcresources.util.internal.AlarmTimer;
import io.github.rpcresources.util.internal.DaemonThreads;
import io.github.rpcresources.util.internal.Recovery;
import io.github.rpcresources.util.internal.TimerThread;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The library's own threads. All are daemons, go on after any throw, and end on {@link #close}.
 *
 * <p>There is one timer, for whatever must happen at a certain time, and one pool, for whatever may block or runs the
 * app's code. The timer only decides, and leaves the rest to the pool, which has a thread for each task. So an
 * interceptor or handler that blocks makes no timeout or grant late. Neither has a thread before it is needed.
 *
 * <p>Two jobs cannot share those threads. The sampler's rounds may be slow, which rules out the timer, and passing each
 * from the timer to the pool would wake an idle app twice as often. And an app's executor may copy the thread-locals of
 * whoever submits to it, so a call is handed over by a thread on which no other call's code has ever run.
 */
public final class Threads implements BackgroundThreads {
    private static final int MAX_QUEUED_REFUSALS = 1000;

    /** For tasks of which a flood makes any number. All others are bounded by the open calls. */
    private static final int MAX_THREADS_OF_A_KIND = 64;

    /** Exchanges with a store that hangs take no more than this. */
    private static final int MAX_STORE_THREADS = 8;

    private final Recovery noThread =
            new Recovery(RpcResources.class, "A call could not be passed to another thread, so it goes on where it is");
    private final TimerThread timer = new TimerThread(
            new DaemonThreads("timer"),
            System::nanoTime,
            new Recovery(RpcResources.class, "The timer could not do what was due, and will try again"));
    private final ElasticPool pool = new ElasticPool(new DaemonThreads("pool"), noThread);
    private final ElasticPool handovers = new ElasticPool(new DaemonThreads("handover"), noThread);
    private final Executor refusals = new LimitedExecutor(pool, MAX_THREADS_OF_A_KIND, this::helpsWithRefusals);
    private final Executor asyncWork = new LimitedExecutor(pool, MAX_THREADS_OF_A_KIND, backlog -> false);

    private final LimitedExecutor storeWork = new LimitedExecutor(pool, MAX_STORE_THREADS, backlog -> false);

    private volatile @Nullable Sampler sampler;

    Threads() {}

    @Override
    @CanIgnoreReturnValue
    public Future<?> schedule(long delayNanos, Runnable task) {
        return timer.schedule(delayNanos, task);
    }

    @Override
    public void execute(Runnable task) {
        pool.execute(task);
    }

    @Override
    public void handOver(Runnable task) {
        handovers.execute(task);
    }

    /**
     * Closes a call that was refused while it waited. That runs the app's interceptors, so one that blocks holds up only
     * its own thread. If all of those fall behind, the caller must help, since each queued refusal still holds its
     * request. The timer and the sampler never do.
     */
    public void refuseCall(Runnable task) {
        refusals.execute(task);
    }

    private boolean helpsWithRefusals(int backlog) {
        Sampler started = sampler;
        return backlog >= MAX_QUEUED_REFUSALS
                && !timer.isCurrentThread()
                && (started == null || !started.isCurrentThread());
    }

    /** Runs the app's work that has waited for a slot. The thread that ended the wait belongs to somebody else. */
    Executor asyncWork() {
        return asyncWork;
    }

    /** Takes an exchange with a fleet's store of caps, unless no thread can be had. The timer offers these, and must never run one. */
    boolean offerStoreWork(Runnable exchange) {
        return storeWork.offer(exchange);
    }

    AlarmTimer timer() {
        return timer;
    }

    void startSampler(Duration interval, List<Runnable> jobs) {
        Sampler started = new Sampler(interval, jobs);
        started.start();
        sampler = started;
    }

    void close() {
        Sampler started = sampler;
        if (started != null) {
            started.close();
        }
        timer.close();
        pool.close();
        handovers.close();
    }
}
