package io.github.rpcresources.grpc;

import io.github.rpcresources.batching.internal.DrainListener;
import io.github.rpcresources.call.internal.ActiveCall;

/** Makes a whole drain of messages that were read ahead one callback, so that each message need not be one. */
final class DrainBracket implements DrainListener {
    private static final int NO_DRAIN = Integer.MIN_VALUE;

    private final ActiveCall call;

    /** A thread that replays held callbacks may see another's drain, which does no harm: it has a bracket of its own. */
    private int drainMark = NO_DRAIN;

    DrainBracket(ActiveCall call) {
        this.call = call;
    }

    boolean isInDrain() {
        return drainMark != NO_DRAIN;
    }

    @Override
    public void drainStarted() {
        drainMark = call.enter();
    }

    @Override
    public void drainEnded() {
        int mark = drainMark;
        drainMark = NO_DRAIN;
        call.exit(mark);
    }
}
