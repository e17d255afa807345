package io.github.rpcresources.grpc;

import io.grpc.Context;
import io.grpc.Deadline;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Gives contexts deadlines that need no timer of their own, since something else cancels an ancestor at that time. */
final class UntimedDeadlines {
    private static final ScheduledExecutorService NO_TIMER = new ScheduledThreadPoolExecutor(0) {
        @Override
        @SuppressWarnings("NullAway") // A context checks its pending deadline for null.
        public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
            return null;
        }
    };

    private UntimedDeadlines() {}

    /** Returns a child of the context, with the earlier of the two deadlines. */
    static Context.CancellableContext add(Context context, Deadline deadline) {
        return context.withDeadline(deadline, NO_TIMER);
    }
}
