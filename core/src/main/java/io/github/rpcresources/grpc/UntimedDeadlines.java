package io.github.rpcresources.grpc;

import io.grpc.Context;
import io.grpc.Deadline;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;

/** Gives contexts deadlines that need no timer of their own, since something else cancels an ancestor at that time. */
final class UntimedDeadlines {
    /** It is shut down, so it has no thread, and drops what it is given. */
    private static final ScheduledExecutorService NO_TIMER =
            new ScheduledThreadPoolExecutor(0, new ThreadPoolExecutor.DiscardPolicy());

    static {
        NO_TIMER.shutdown();
    }

    private UntimedDeadlines() {}

    /** Returns a child of the context, with the earlier of the two deadlines. */
    static Context.CancellableContext add(Context context, Deadline deadline) {
        return context.withDeadline(deadline, NO_TIMER);
    }
}
