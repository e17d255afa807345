package io.github.rpcresources.grpc;

import io.github.rpcresources.compat.internal.CallExecutor;
import io.github.rpcresources.internal.Threads;
import io.github.rpcresources.spi.WarnOnce;
import io.grpc.ServerCall;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs a call that has waited where it would have run with no wait.
 *
 * <p>The thread that frees a slot is working for another caller, so it only passes the call to a thread of ours, whose
 * thread-locals are empty, and that submits it. If the app's executor is unknown, rejects the call or would run it on
 * the spot, a pool of ours runs it: a call that has its slot must go on.
 */
final class ResumeExecutor {
    private final Threads threads;
    private final @Nullable Executor chosen;
    private final WarnOnce unknown = new WarnOnce(GrpcResources.class);

    /** {@code chosen} stands in for the server's executor, but not for one that {@code callExecutor} picks. */
    ResumeExecutor(Threads threads, @Nullable Executor chosen) {
        this.threads = threads;
        this.chosen = chosen;
    }

    void resume(ServerCall<?, ?> call, Runnable resumption) {
        threads.handOver(() -> submit(executorOf(call), resumption));
    }

    private @Nullable Executor executorOf(ServerCall<?, ?> call) {
        CallExecutor own = CallExecutor.of(call);
        if (own != null) {
            return chosen == null || own.isPerCall() ? own.callbacks() : chosen;
        }
        if (CallExecutor.isReadable()) {
            unknown.warn(
                    "grpc-java does not show which executor a call has, so calls that waited for a slot resume on "
                            + (chosen == null ? "a pool of ours" : "the one given to withExecutor")
                            + ", whatever the server's executor and callExecutor are",
                    null);
        }
        return chosen;
    }

    private void submit(@Nullable Executor executor, Runnable resumption) {
        Thread submitter = Thread.currentThread();
        if (executor != null) {
            try {
                executor.execute(() -> {
                    if (Thread.currentThread() == submitter) {
                        threads.execute(resumption);
                    } else {
                        resumption.run();
                    }
                });
                return;
            } catch (RuntimeException | OutOfMemoryError rejected) {
                // It is full, or could not start a thread.
            }
        }
        threads.execute(resumption);
    }
}
