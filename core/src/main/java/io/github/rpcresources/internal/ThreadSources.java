package io.github.rpcresources.internal;

import io.github.rpcresources.batching.internal.CallBatching;
import io.github.rpcresources.cpu.internal.JavaThreads;
import io.github.rpcresources.executor.internal.ExecutorSettings;
import io.github.rpcresources.executor.internal.Worker;
import io.github.rpcresources.spi.Configuration;
import io.github.rpcresources.streams.internal.HeldThreads;
import io.github.rpcresources.streams.internal.Sender;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds out how many threads the executor of a sender has, so that held senders can be kept to half of them.
 *
 * <p>Where the executor cannot be seen, a pool is known by its threads' names, and is taken to have only those that are alive. That
 * errs on the side of holding too few.
 */
public final class ThreadSources {
    private static final Pattern THREAD_NUMBER = Pattern.compile("\\d+$");

    private final Configuration configuration;
    private final WiringNotes wiring;

    ThreadSources(Configuration configuration, WiringNotes wiring) {
        this.configuration = configuration;
        this.wiring = wiring;
    }

    /**
     * Returns where the calling thread comes from.
     *
     * @param servers the executor of the served callback that it is in, if any
     * @param worksForACall false for a thread that does the app's own work, and so is the app's to block
     */
    public HeldThreads.Source sourceOf(Sender sender, @Nullable Executor servers, boolean worksForACall) {
        Thread thread = Thread.currentThread();
        if (CallBatching.startsThreadsAsNeeded(thread)) {
            return HeldThreads.Source.UNBOUNDED;
        }
        if (thread instanceof Worker) {
            return new HeldThreads.Source(
                    Worker.class, ExecutorSettings.of(configuration.settings()).mostWorkers());
        }
        if (thread instanceof ForkJoinWorkerThread worker) {
            return new HeldThreads.Source(worker.getPool(), worker.getPool().getParallelism());
        }
        String name = poolNameOf(thread);
        int declared = wiring.threadsOfPool(name);
        if (declared > 0) {
            return new HeldThreads.Source(name, declared);
        }
        Executor executor = servers != null ? servers : sender.executor();
        if (executor != null && wiring.unwrap(executor) instanceof ThreadPoolExecutor pool) {
            // It starts threads beyond its core only once its queue is full.
            boolean queues = pool.getQueue().remainingCapacity() > 0;
            return new HeldThreads.Source(pool, queues ? pool.getCorePoolSize() : pool.getMaximumPoolSize());
        }
        if (!sender.traits().isPooled() || !worksForACall) {
            return HeldThreads.Source.UNBOUNDED;
        }
        int alive = (int) JavaThreads.all().stream()
                .filter(other ->
                        other.getName().startsWith(name) && poolNameOf(other).equals(name))
                .count();
        // A pool may just not have started its second thread yet. But a server needs one to go on at all, and what
        // Executors hides in a wrapper is nearly always a single thread.
        boolean mayGrow =
                servers == null && (executor == null || executor.getClass().getEnclosingClass() != Executors.class);
        return new HeldThreads.Source(name, mayGrow ? Math.max(2, alive) : alive);
    }

    private static String poolNameOf(Thread thread) {
        return THREAD_NUMBER.matcher(thread.getName()).replaceFirst("");
    }
}
