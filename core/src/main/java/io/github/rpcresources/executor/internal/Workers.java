package io.github.rpcresources.executor.internal;

import io.github.rpcresources.util.internal.WarnOnce;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The threads: who is idle, and how a new one is made. Guarded by the dispatcher's lock. */
final class Workers {
    private static final long KEEP_ALIVE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Function<String, Worker> factory;
    private final @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
    private final WarnOnce cannotStart = new WarnOnce(DefaultPriorityExecutor.class);
    private final Set<Worker> all = new HashSet<>();

    /** Last in, first out, so that busy workers stay warm and surplus ones time out. */
    private final Deque<Worker> idle = new ArrayDeque<>();

    private int made;
    private boolean closed;

    Workers(Function<String, Worker> factory) {
        this.factory = factory;
    }

    /** Gives the task to an idle worker or a new one. Returns false if the system has no thread to spare. */
    boolean assign(Task task) {
        Worker worker = idle.pollFirst();
        if (worker == null) {
            worker = factory.apply("rpc-resources-worker-" + ++made);
            if (!start(worker)) {
                return false;
            }
            all.add(worker);
        }
        worker.assigned = task;
        task.worker = worker;
        worker.wakeUp.signal();
        return true;
    }

    /** Starts a thread that takes nothing over from whichever thread happened to need it. */
    @SuppressWarnings("ThreadPriorityCheck") // Undoes what was inherited.
    boolean start(Thread thread) {
        thread.setDaemon(true);
        thread.setPriority(Thread.NORM_PRIORITY);
        thread.setContextClassLoader(classLoader);
        try {
            thread.start();
            return true;
        } catch (OutOfMemoryError e) {
            cannotStart.warn("The executor could not start a thread. Its tasks are kept, and it will try again", e);
            return false;
        }
    }

    void release(Worker worker, Task task) {
        worker.usage.close();
        worker.assigned = null;
        task.worker = null;
        idle.addFirst(worker);
    }

    /** Waits until the calling worker has a task. If none comes, it is offered no more and must end. */
    void awaitAssignment(Worker worker) {
        long deadline = System.nanoTime() + KEEP_ALIVE_NANOS;
        while (worker.assigned == null) {
            long left = deadline - System.nanoTime();
            if (closed || left <= 0) {
                idle.remove(worker);
                return;
            }
            try {
                worker.wakeUp.awaitNanos(left);
            } catch (InterruptedException ignored) {
                // An idle worker has nothing to stop, and a stopped task gets its interrupt when it is taken up.
            }
        }
    }

    void retire(Worker worker) {
        idle.remove(worker);
        all.remove(worker);
    }

    Set<Worker> all() {
        return all;
    }

    void close() {
        closed = true;
        idle.forEach(worker -> worker.wakeUp.signal());
    }
}
