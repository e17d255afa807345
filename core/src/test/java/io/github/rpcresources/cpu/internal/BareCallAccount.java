package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.time.OperationKind;
import java.util.concurrent.atomic.AtomicLong;

/** A call's account with no call round it. */
final class BareCallAccount extends CallAccount {
    /** The most CPU that a budget would have heard of. */
    final AtomicLong heardNanos = new AtomicLong();

    private volatile boolean finished;

    BareCallAccount(Ledger ledger, OperationAccount method, CallerAccount caller) {
        super(ledger, OperationKind.METHOD);
        billCaller(caller);
        postTo(method);
    }

    void finish() {
        finished = true;
        end(true);
    }

    @Override
    protected boolean isFinished() {
        return finished;
    }

    @Override
    protected void seekOperation() {}

    @Override
    protected void noteCpu(long totalNanos) {
        heardNanos.accumulateAndGet(totalNanos, Math::max);
    }

    @Override
    protected void reportTo(CallerAccount payer, int calls, long cpuNanos) {
        payer.add(calls, cpuNanos);
    }
}
