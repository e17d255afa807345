package io.github.rpcresources.grpc;

import io.github.rpcresources.batching.internal.CallBatching;
import io.github.rpcresources.call.internal.CallThreads;
import io.github.rpcresources.compat.internal.CallExecutor;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.internal.Threads;
import io.github.rpcresources.slots.internal.ThreadQueue;
import io.github.rpcresources.spi.WarnOnce;
import io.grpc.ServerCall;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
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
    private final CallThreads callThreads;
    private final @Nullable Executor chosen;
    private final WarnOnce unknown = new WarnOnce(GrpcResources.class);

    /** {@code chosen} stands in for the server's executor, but not for one that {@code callExecutor} picks. */
    ResumeExecutor(Engine engine, @Nullable Executor chosen) {
        this.threads = engine.threads();
        this.callThreads = engine.calls().threads();
        this.chosen = chosen;
    }

    /**
     * Has the resumption run.
     *
     * @param behindOthers whether it must pass through the executor's queue. The call's own queue would hand it straight to a
     *     thread that is still in the call's last callback
     */
    void resume(ServerCall<?, ?> call, boolean behindOthers, Runnable resumption) {
        Runnable afterSteppingAside = () -> {
            callThreads.steppedAside();
            resumption.run();
        };
        threads.handOver(() -> submit(executorOf(call, behindOthers), () -> {
            if (callThreads.mustStepAside()) {
                threads.handOver(() -> {
                    LockSupport.parkNanos(CallThreads.ASIDE_NANOS);
                    submit(executorOf(call, behindOthers), afterSteppingAside);
                });
            } else {
                resumption.run();
            }
        }));
    }

    /** Returns the queue of the executor that runs a call on this thread, or null if that is unknown or never runs short. */
    @Nullable
    ThreadQueue queueOf(ServerCall<?, ?> call) {
        CallExecutor own = CallBatching.startsThreadsAsNeeded(Thread.currentThread()) ? null : CallExecutor.of(call);
        return own == null || own.callbacks() == null ? null : callThreads.queueOf(own.shared());
    }

    private @Nullable Executor executorOf(ServerCall<?, ?> call, boolean behindOthers) {
        CallExecutor own = CallExecutor.of(call);
        if (own != null) {
            Executor usual = behindOthers ? own.shared() : own.callbacks();
            return chosen == null || own.isPerCall() ? usual : chosen;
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
