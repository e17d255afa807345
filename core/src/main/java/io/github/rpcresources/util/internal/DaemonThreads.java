package io.github.rpcresources.util.internal;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Makes the threads for one job. They take nothing over from whichever thread happens to need one. */
public final class DaemonThreads implements ThreadFactory {
    private final String prefix;
    private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final AtomicInteger count = new AtomicInteger();

    public DaemonThreads(String job) {
        this.prefix = "rpc-resources-" + job + "-";
    }

    @Override
    public Thread newThread(Runnable task) {
        return adopt(new Thread(null, task, prefix, 0, false));
    }

    /** Names and sets up a thread that was made with no inherited thread-locals, and has not started. */
    @SuppressWarnings("ThreadPriorityCheck") // Undoes what was inherited.
    public <T extends Thread> T adopt(T thread) {
        thread.setName(prefix.concat(Integer.toString(count.incrementAndGet())));
        thread.setDaemon(true);
        thread.setPriority(Thread.NORM_PRIORITY);
        thread.setContextClassLoader(loader);
        return thread;
    }
}
