package io.github.rpcresources.call.internal;

import io.github.rpcresources.cpu.internal.CallAccount;
import org.jspecify.annotations.Nullable;

/** Where one call's figures go: to its method's, and to its own account unless the ledger is off. */
record CallBooks(MethodStats method, @Nullable CallAccount account) implements CallAdmission.Books {
    @Override
    public long cpuNanos() {
        return account == null ? -1 : account.measuredCpuNanos();
    }

    @Override
    public void recordWait(long nanos) {
        method.waitNanos().record(nanos);
    }

    @Override
    public void countRefusal() {
        method.countRejected();
    }

    @Override
    public void countOutlivedSlot() {
        method.countOutlivedSlot();
    }

    @Override
    public void countRanPastLimit() {
        method.countRanPastLimit();
    }

    @Override
    public long callsInFlight() {
        return method.inFlight();
    }

    @Override
    public void end(boolean served) {
        if (account != null) {
            account.end(served);
        }
        method.countEnd();
    }
}
