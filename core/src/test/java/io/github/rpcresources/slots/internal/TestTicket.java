package io.github.rpcresources.slots.internal;

import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import java.util.concurrent.atomic.AtomicInteger;

/** A ticket that remembers what it was told. */
final class TestTicket extends Ticket {
    final AtomicInteger grants = new AtomicInteger();
    final AtomicInteger refusals = new AtomicInteger();
    Outcome outcome;

    TestTicket(Workload workload, Priority priority, long bytes, long deadlineInNanos) {
        super(workload, priority, bytes, deadlineInNanos);
    }

    TestTicket(Workload workload, CallerAccount caller, long bytes) {
        super(workload, Priority.NORMAL, caller, bytes, NO_DEADLINE);
    }

    @Override
    protected void onGranted() {
        grants.incrementAndGet();
    }

    @Override
    protected void onRefused(RefusalReason reason) {
        refusals.incrementAndGet();
    }

    boolean started() {
        return outcome == Outcome.GRANTED || grants.get() > 0;
    }

    /** Returns the reason, or null if the call has not been refused. */
    RefusalReason refusedFor() {
        return outcome == Outcome.REFUSED || refusals.get() > 0 ? refusal() : null;
    }
}
