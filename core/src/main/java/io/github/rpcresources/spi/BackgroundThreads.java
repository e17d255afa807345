package io.github.rpcresources.spi;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;

/** The library's own timer and pool, so that an adapter needs no threads of its own. They end when the resources close. */
public interface BackgroundThreads extends Executor {
    /** Runs a task on the timer after a delay, so the task must not block. It may be called under any lock. */
    @CanIgnoreReturnValue
    Future<?> schedule(long delayNanos, Runnable task);

    /** Runs a task that may block or run the app's code, so that it holds up nothing else. */
    @Override
    void execute(Runnable task);

    /** Runs a task that does nothing but pass a call on to the app's executor, on a thread with no thread-locals to copy. */
    void handOver(Runnable task);
}
