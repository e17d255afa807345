package io.github.rpcresources.grpc;

import io.github.rpcresources.batching.internal.DrainListener;
import io.github.rpcresources.call.internal.ActiveCall;
import org.jspecify.annotations.Nullable;

/** Makes a whole drain of messages that were read ahead one callback, so that each message need not be one. */
final class DrainBracket implements DrainListener {
    private final ActiveCall call;

    /** The thread of the active drain. Any other thread may see a stale value, but never its own. */
    private @Nullable Thread drainer;

    private int drainMark;
    private @Nullable Runnable afterDrain;

    DrainBracket(ActiveCall call) {
        this.call = call;
    }

    boolean isInDrain() {
        return drainer == Thread.currentThread();
    }

    /** Runs the action when this thread's drain has ended. */
    void afterDrain(Runnable action) {
        afterDrain = action;
    }

    @Override
    public void drainStarted() {
        drainMark = call.enter();
        drainer = Thread.currentThread();
    }

    @Override
    public void drainEnded() {
        Runnable action = afterDrain;
        afterDrain = null;
        drainer = null;
        call.exit(drainMark);
        if (action != null) {
            action.run();
        }
    }
}
