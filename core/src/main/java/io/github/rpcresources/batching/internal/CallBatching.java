package io.github.rpcresources.batching.internal;

import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.spi.Wiring.ServerExecutor;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The {@link BatchingExecutor} with its threads and its figures, and what is known of who uses it. The threads are made as
 * grpc-java makes those of its default executor, and none exists before it is needed.
 */
public final class CallBatching {
    /** How the names of grpc-java's own threads for calls begin. */
    public static final String DEFAULT_THREADS = "grpc-default-executor-";

    /** How the names of ours do. */
    public static final String OUR_THREADS = "grpc-batching-executor-";

    private static final double ONCE_A_MINUTE = 1.0 / TimeUnit.MINUTES.toNanos(1);

    private final AtomicInteger threadsMade = new AtomicInteger();
    private final ThreadPoolExecutor pool = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), CallThread::new);
    private final Executor executor = new BatchingExecutor(this::wake);
    private final boolean wanted;

    private final LongAdder calls = new LongAdder();
    private final LongAdder wakeUps = new LongAdder();
    private final Rate callRate;
    private final Rate wakeUpRate;

    private final Set<ServerExecutor> built = ConcurrentHashMap.newKeySet();
    private volatile @Nullable ServerExecutor firstServedOn;
    private volatile boolean handedOut;

    private final class CallThread extends Thread {
        @SuppressWarnings("ThreadPriorityCheck") // Undoes what was inherited.
        CallThread(Runnable work) {
            super(work, OUR_THREADS.concat(Integer.toString(threadsMade.getAndIncrement())));
            setDaemon(true);
            setPriority(NORM_PRIORITY);
        }

        void countCall() {
            calls.increment();
        }
    }

    CallBatching(BatchingSettings atStartup, SlidingWindows windows) {
        this.wanted = atStartup.calls();
        this.callRate = windows.rate(calls::sum);
        this.wakeUpRate = windows.rate(wakeUps::sum);
    }

    private void wake(Runnable worker) {
        wakeUps.increment();
        pool.execute(worker);
    }

    /** Returns whether the settings asked for it at startup. */
    public boolean isWanted() {
        return wanted;
    }

    public Executor handOut() {
        handedOut = true;
        return executor;
    }

    public boolean isHandedOut() {
        return handedOut;
    }

    /** Returns an executor that gives each task a wake-up of its own, as stock's does. */
    @SuppressWarnings("UnnecessaryMethodReference") // The app must not be able to shut the pool down.
    public Executor unbatched() {
        return pool::execute;
    }

    /** Counts a call that starts or ends on this thread, if that is one of the executor's. */
    public static void countCall() {
        if (Thread.currentThread() instanceof CallThread thread) {
            thread.countCall();
        }
    }

    /** The same, for a served call. The thread of the first also tells which executor its server has. */
    public void countServedCall() {
        countCall();
        if (firstServedOn == null) {
            firstServedOn = executorOf(Thread.currentThread());
        }
    }

    /** Returns whether the thread is of grpc-java's default executor or of ours, neither of which has a queue for threads. */
    public static boolean startsThreadsAsNeeded(Thread thread) {
        return executorOf(thread) != ServerExecutor.OWN;
    }

    private static ServerExecutor executorOf(Thread thread) {
        if (thread instanceof CallThread) {
            return ServerExecutor.BATCHING;
        }
        return thread.getName().startsWith(DEFAULT_THREADS) ? ServerExecutor.DEFAULT : ServerExecutor.OWN;
    }

    public void noteServer(ServerExecutor itsExecutor) {
        built.add(itsExecutor);
    }

    /** Returns the executors that the servers are known to have. An app's own may turn out to be a wrapper round ours. */
    public Set<ServerExecutor> servers() {
        ServerExecutor seen = firstServedOn;
        Set<ServerExecutor> noted = Set.copyOf(built);
        boolean wrapsOurs = seen == ServerExecutor.BATCHING && noted.equals(Set.of(ServerExecutor.OWN));
        return seen != null && (noted.isEmpty() || wrapsOurs) ? Set.of(seen) : noted;
    }

    void declareMeters(Meters meters) {
        meters.count("batching.calls", "Calls, served and outgoing, that ran on the batching executor", calls::sum);
        meters.count("batching.wakeups", "Threads that the batching executor has woken or started", wakeUps::sum);
    }

    BatchingSnapshot.Calls snapshot(BatchingSettings now) {
        if (!wanted && !handedOut) {
            String reason = now.calls()
                    ? "batching.enabled was off at startup, and batching calls takes a restart"
                    : "batching.calls is off";
            return new BatchingSnapshot.Calls("off", reason, 0, 0, null);
        }
        Set<ServerExecutor> servers = servers();
        long woken = wakeUps.sum();
        boolean active = woken > 0 || servers.contains(ServerExecutor.BATCHING);
        double recentCalls = callRate.perNano();
        return new BatchingSnapshot.Calls(
                active ? "active" : "unused",
                whyUnbatched(servers, active),
                calls.sum(),
                woken,
                recentCalls > 0 ? recentCalls / Math.max(ONCE_A_MINUTE, wakeUpRate.perNano()) : null);
    }

    private @Nullable String whyUnbatched(Set<ServerExecutor> servers, boolean active) {
        String notBatched = servers.contains(ServerExecutor.BATCHING)
                ? "one server's calls are not batched, since it"
                : "served calls are not batched, since the server";
        if (servers.contains(ServerExecutor.OWN)) {
            return notBatched + " has an executor of its own";
        }
        if (servers.contains(ServerExecutor.PER_CALL)) {
            return "served calls are not batched where the server's callExecutor picks an executor";
        }
        if (servers.contains(ServerExecutor.DEFAULT)) {
            return notBatched + " was not given GrpcResources.batchingExecutor()";
        }
        if (active) {
            return null;
        }
        return handedOut
                ? "no call has run on the batching executor so far"
                : "no server or channel has been given GrpcResources.batchingExecutor() so far";
    }

    /** Lets idle threads end soon. Tasks go on running, since a server or a channel may outlive the resources. */
    public void close() {
        pool.setKeepAliveTime(1, TimeUnit.SECONDS);
    }
}
