package io.github.rpcresources.grpc;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.caps.internal.CallerCaps;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.time.internal.Cause;
import io.github.rpcresources.time.internal.Wait;
import org.jspecify.annotations.Nullable;

/**
 * Holds an open stream's callbacks back while its caller is past a cap. The {@link DelayedListener} keeps them meanwhile, as it does
 * for a {@link Pacer}. It is for whoever is delivering, and a wait's end is handed over by the listener's monitor.
 */
final class CapHold {
    private static final Cause CAUSE = Cause.of(TimeKind.CAP);

    private final ActiveCall call;

    /** Whether the next callback has passed already. It may have had to wait for a slot since. */
    private boolean passed;

    CapHold(ActiveCall call) {
        this.call = call;
    }

    /** Returns whether the next callback may run. It is counted once, however often this is asked. */
    boolean tryPass(Callback.Kind kind) {
        if (!passed) {
            CallerCaps caps = caps();
            passed = caps == null || caps.tryGoOn(kind == Callback.Kind.MESSAGE);
        }
        return passed;
    }

    /** Runs the action, on any thread, once the next callback has passed or the call has closed. */
    void await(Callback.Kind kind, Runnable whenOver) {
        CallerCaps caps = caps();
        Wait wait = call.time().begin(CAUSE);
        Runnable over = () -> {
            wait.end();
            passed = true;
            whenOver.run();
        };
        if (caps == null) {
            over.run();
        } else {
            caps.await(kind == Callback.Kind.MESSAGE, call.life()::isClosed, over);
        }
    }

    /** The app has had the callback that passed. */
    void delivered() {
        passed = false;
    }

    private @Nullable CallerCaps caps() {
        return call.calls().callers().capsOf(call.caller());
    }
}
