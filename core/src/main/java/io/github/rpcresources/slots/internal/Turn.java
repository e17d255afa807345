package io.github.rpcresources.slots.internal;

import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import org.jspecify.annotations.Nullable;

/** An open stream's claim on a slot for its next messages. It cannot be refused, and must not end while it waits. */
public abstract class Turn extends Ticket {
    protected Turn(Workload workload, Priority priority, @Nullable CallerAccount caller) {
        super(workload, priority, caller, 0, NO_DEADLINE);
    }

    /** Returns whether it may run past the limit while no slot comes free. That is only for work that is brief. */
    protected boolean mayBeLentASlot() {
        return true;
    }

    @Override
    protected final void onRefused(RefusalReason reason) {
        throw new IllegalStateException("A stream's turn was refused: " + reason);
    }
}
