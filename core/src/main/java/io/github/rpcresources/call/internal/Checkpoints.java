package io.github.rpcresources.call.internal;

import io.github.rpcresources.cpu.internal.AccountStack;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.Origin;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The way from the static {@code Tasks.checkpoint()} to the call that a thread works for. A ledger is only asked once one
 * of its calls may have to stop, so until then a checkpoint costs one read.
 */
public final class Checkpoints {
    private static final CopyOnWriteArrayList<Ledger> ARMED = new CopyOnWriteArrayList<>();

    private final Ledger ledger;
    private volatile boolean decided;
    private volatile boolean closed;

    Checkpoints(Ledger ledger) {
        this.ledger = ledger;
    }

    /** Throws {@link CallStoppedException} if this thread works for a call whose work is to stop. */
    public static void pass() {
        if (ARMED.isEmpty()) {
            return;
        }
        for (Ledger armed : ARMED) {
            AccountStack accountStack = armed.accountStack();
            Origin origin = accountStack.origin();
            if (origin != null && origin.mayStopWithCall() && origin.call() instanceof ActiveCall call) {
                CallBudget budget = call.budget();
                if (budget != null) {
                    budget.checkpoint(accountStack, origin);
                }
            }
        }
    }

    void arm() {
        if (!decided) {
            synchronized (this) {
                if (!decided) {
                    ARMED.add(ledger);
                    decided = true;
                }
            }
        }
    }

    boolean isClosed() {
        return closed;
    }

    synchronized void close() {
        closed = true;
        decided = true;
        ARMED.remove(ledger);
    }
}
