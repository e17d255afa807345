package io.github.rpcresources.call.internal;

import io.github.rpcresources.cpu.internal.CallAccount;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.cpu.internal.Clocks;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.MethodAccount;
import io.github.rpcresources.slots.RefusalReason;
import org.jspecify.annotations.Nullable;

/** Where one call's figures go: to its method's, its caller's, and its own account unless the ledger is off. */
final class MethodBooks implements CallBooks {
    private final Clocks clocks;
    private final MethodStats method;
    private final @Nullable CallAccount account;

    /** Changed, if at all, before the call asks for its slot, which publishes it. */
    private @Nullable CallerAccount caller;
    /** Others may see it late, which only follows the call's work a little longer. */
    private long endedAtNanos;

    /** Counts the call as started. */
    MethodBooks(Ledger ledger, MethodStats method, @Nullable CallerAccount caller) {
        MethodAccount total = method.account();
        this.clocks = ledger.clocks();
        this.method = method;
        this.account = total == null ? null : ledger.newCall(total, caller);
        this.caller = caller;
        method.countStart();
    }

    /** Returns null with the ledger off. */
    @Nullable
    CallAccount account() {
        return account;
    }

    @Override
    public String name() {
        return method.name();
    }

    @Override
    public void setCaller(@Nullable CallerAccount named) {
        caller = named;
        if (account != null) {
            account.setCaller(named);
        }
    }

    @Override
    public @Nullable CallerAccount caller() {
        return caller;
    }

    @Override
    public long cpuNanos() {
        return account == null ? -1 : account.measuredCpuNanos();
    }

    @Override
    public void recordWait(long nanos) {
        method.waitNanos().record(nanos);
        if (caller != null) {
            caller.recordWait(nanos);
        }
    }

    @Override
    public void countRefusal(RefusalReason reason) {
        method.countRejected(reason);
        if (caller != null) {
            caller.countRejected();
        }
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
    public long endedAtNanos() {
        return endedAtNanos;
    }

    @Override
    public void end(boolean served) {
        endedAtNanos = clocks.nanoTime();
        if (account != null) {
            account.end(served);
        } else if (caller != null) {
            caller.add(1, 0);
        }
        method.countEnd();
    }
}
