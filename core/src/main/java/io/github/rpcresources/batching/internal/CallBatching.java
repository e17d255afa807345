package io.github.rpcresources.batching.internal;

import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The executor for batched calls, and its threads. They are made as grpc-java makes those of its default executor, and none
 * exists before it is needed.
 */
public final class CallBatching {
    private final AtomicInteger threadsMade = new AtomicInteger();
    private final ThreadPoolExecutor pool = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), this::newThread);
    private final Executor executor;
    private final boolean wanted;

    /** While the resources are {@code switchedOff}, each task gets a wake-up of its own, as on stock. */
    public CallBatching(BatchingSettings atStartup, boolean switchedOff) {
        this.wanted = atStartup.calls();
        this.executor = switchedOff ? pool::execute : new BatchingExecutor(pool);
    }

    @SuppressWarnings("ThreadPriorityCheck") // Undoes what was inherited.
    private Thread newThread(Runnable work) {
        var thread =
                new Thread(work, "grpc-batching-executor-".concat(Integer.toString(threadsMade.getAndIncrement())));
        thread.setDaemon(true);
        thread.setPriority(Thread.NORM_PRIORITY);
        return thread;
    }

    /** Returns whether the settings asked for it at startup. */
    public boolean isWanted() {
        return wanted;
    }

    public Executor executor() {
        return executor;
    }

    /** Lets idle threads end soon. It goes on running tasks, since a server or a channel may outlive the resources. */
    public void close() {
        pool.setKeepAliveTime(1, TimeUnit.SECONDS);
    }
}
