package io.github.rpcresources.call.internal;

import io.github.rpcresources.caps.internal.CallerCaps;
import io.github.rpcresources.caps.internal.CapRegistry;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.cpu.internal.CallerRegistry;
import io.github.rpcresources.cpu.internal.CpuSettings;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.policy.internal.CallerRule;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.spi.CapRefusal;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.StarterKeys;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Joins each call to all that is kept for its caller: its account in the ledger, its caps and its meters. Any thread may use it. */
public final class Callers {
    private final CallerRegistry accounts;
    private final CapRegistry caps;
    private final CallerMeters meters;

    public Callers(Ledger ledger, CapRegistry caps, Settings settings) {
        this.accounts = ledger.callers();
        this.caps = caps;
        this.meters = new CallerMeters(settings.general().get(StarterKeys.METERED_CALLERS), ledger.isEnabled());
        reconfigure(settings);
        if (CpuSettings.of(settings).callerHeader() != null) {
            accounts.startNaming();
        }
    }

    /** Call it from one thread at a time. */
    public void reconfigure(Settings settings) {
        List<CallerRule> rules = CallerRule.allOf(settings);
        accounts.configure(rules);
        caps.configure(rules, PoolSettings.of(settings).enforce());
        rules.forEach(rule -> meters.addRow(rule.name()));
    }

    public CapRegistry caps() {
        return caps;
    }

    /** Returns the caps that hold for a caller now, if any do. */
    public @Nullable CallerCaps capsOf(@Nullable CallerAccount caller) {
        return caller == null ? null : caps.of(caller.name());
    }

    /** Takes a new call that has passed authentication. Returns why its caller's caps refuse it, if they do. */
    @Nullable
    CapRefusal admit(CallerAccount caller) {
        meters.offerRow(caller.name());
        CallerCaps own = capsOf(caller);
        return own == null ? null : own.admit();
    }

    void countRefusal(CallerAccount caller, RefusalReason reason) {
        caller.countRejected(reason.isForCap());
        meters.countRefusal(caller.name(), reason);
    }

    /**
     * Bills a caller, under any lock.
     *
     * @param countsAgainstCap whether the caps have let the call in. If refused calls counted, a client that retries would never get out
     *     of debt, and one that fails authentication could run up another's
     */
    void bill(CallerAccount caller, OperationStats operation, int calls, long cpuNanos, boolean countsAgainstCap) {
        caller.add(calls, cpuNanos);
        meters.add(caller.name(), operation, calls, cpuNanos);
        CallerCaps own = countsAgainstCap ? capsOf(caller) : null;
        if (own != null) {
            own.chargeCpu(cpuNanos);
        }
    }

    public void declareMeters(Meters all) {
        meters.declareMeters(all);
    }

    void tick() {
        meters.declareNew();
    }
}
