package io.github.rpcresources.grpc;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.grpc.Context;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a call's callbacks in order and apart while two parties can deliver them: grpc-java's executor, and the thread
 * that resumes the call once it has a slot.
 *
 * <p>No thread is dedicated to it. Whoever finds it free runs what is queued, and the others only add. It can be paused
 * once; when it has been reopened and has run dry it retires, and callbacks go direct again.
 */
final class CallbackQueue {
    private final Context context = Context.current();
    private final Consumer<Throwable> onThrow;

    @GuardedBy("this")
    private final Deque<Runnable> tasks = new ArrayDeque<>(2);

    /** The thread that makes the queue is inside {@code startCall}, which counts as running until {@link #drain}. */
    @GuardedBy("this")
    private @Nullable Thread runner = Thread.currentThread();

    @GuardedBy("this")
    private boolean paused;

    @GuardedBy("this")
    private boolean reopened;

    private volatile boolean retired;

    CallbackQueue(Consumer<Throwable> onThrow) {
        this.onThrow = onThrow;
    }

    boolean isRetired() {
        return retired;
    }

    /** Runs the task now or later. Returns false, leaving it to the caller, once the queue has retired. */
    boolean offer(Runnable task) {
        if (retired) {
            return false;
        }
        synchronized (this) {
            if (retired) {
                return false;
            }
            tasks.addLast(task);
            if (!claim()) {
                return true;
            }
        }
        drain();
        return true;
    }

    /** Starts no more tasks until {@link #reopen}. */
    synchronized void pause() {
        paused = !reopened;
    }

    /** Runs the task ahead of those that are held, then those. Only the first call does anything. */
    void reopen(Runnable first) {
        synchronized (this) {
            if (reopened) {
                return;
            }
            reopened = true;
            paused = false;
            tasks.addFirst(first);
            if (!claim()) {
                return;
            }
        }
        drain();
    }

    @GuardedBy("this")
    private boolean claim() {
        if (paused || runner != null) {
            return false;
        }
        runner = Thread.currentThread();
        return true;
    }

    /** Runs tasks until none may be run. For the thread that holds the claim. */
    void drain() {
        for (Runnable task = next(); task != null; task = next()) {
            Context previous = context.attach();
            try {
                task.run();
            } catch (Throwable t) {
                onThrow.accept(t);
            } finally {
                context.detach(previous);
            }
        }
    }

    private synchronized @Nullable Runnable next() {
        Runnable task = paused ? null : tasks.poll();
        if (task == null) {
            runner = null;
            retired = reopened;
            notifyAll();
        }
        return task;
    }

    /** Waits until no other thread is running tasks. */
    synchronized void awaitIdle() {
        try {
            while (runner != null && runner != Thread.currentThread()) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt(); // Callbacks still keep their order; only the Context ends early.
        }
    }
}
