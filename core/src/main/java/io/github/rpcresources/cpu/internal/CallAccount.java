package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.cpu.CpuSnapshot;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * One call's bill. Charges reach the method at once, and are also summed here for the figures per call and per caller.
 *
 * <p>Work that was handed to other threads may be charged at any time, even after {@link #end}. It still counts for
 * the method and the caller, but is too late for the cost per call.
 */
public final class CallAccount implements Account {
    /** Each time a call has used this much more, it is listed as running and its caller's row is brought up to date. */
    private static final long REPORT_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final AtomicLongFieldUpdater<CallAccount> CPU_NANOS =
            AtomicLongFieldUpdater.newUpdater(CallAccount.class, "cpuNanos");
    private static final AtomicLongFieldUpdater<CallAccount> REPORTED_NANOS =
            AtomicLongFieldUpdater.newUpdater(CallAccount.class, "reportedNanos");

    private final Ledger ledger;
    private final MethodAccount method;
    private final @Nullable String caller;
    private final long startNanos;

    private volatile long cpuNanos;
    private volatile long reportedNanos;
    private volatile boolean estimated;
    private volatile boolean unmeasured;
    private volatile boolean ended;
    private volatile boolean listed;

    CallAccount(Ledger ledger, MethodAccount method, @Nullable String caller, long startNanos) {
        this.ledger = ledger;
        this.method = method;
        this.caller = caller;
        this.startNanos = startNanos;
    }

    @Override
    public void charge(long cpu, long bytes) {
        method.charge(cpu, bytes);
        add(cpu);
    }

    @Override
    public void chargeEstimate(long cpu) {
        estimated = true;
        method.chargeEstimate(cpu);
        add(cpu);
    }

    @Override
    public void markUnmeasured() {
        unmeasured = true;
        method.markUnmeasured();
    }

    @Override
    public boolean isBrief() {
        return method.isBrief();
    }

    private void add(long cpu) {
        long total = CPU_NANOS.addAndGet(this, cpu);
        if (ended) {
            report(0);
        } else if (total - reportedNanos >= REPORT_EVERY_NANOS) {
            report(0);
            list();
        }
    }

    private void list() {
        if (!listed) {
            listed = true;
            ledger.runningCalls().add(this);
            if (ended) {
                ledger.runningCalls().remove(this);
            }
        }
    }

    private void report(int calls) {
        long total = cpuNanos;
        long unreported = Math.max(0, total - REPORTED_NANOS.getAndAccumulate(this, total, Math::max));
        if (caller != null) {
            ledger.callers().add(caller, calls, unreported);
        }
    }

    /** Returns the CPU measured so far, or -1 if some of the call's work was not measured. */
    public long measuredCpuNanos() {
        return unmeasured || estimated ? -1 : cpuNanos;
    }

    /**
     * Closes the bill. Call it once, after the last callback.
     *
     * @param served false for a call that never reached its handler, whose small cost would hide what served calls cost
     */
    public void end(boolean served) {
        ended = true;
        if (listed) {
            ledger.runningCalls().remove(this);
        }
        if (caller != null) {
            report(1);
        }
        if (unmeasured) {
            method.countUnmeasuredCall();
        } else if (served && !estimated) {
            method.cpuNanosPerCall().record(cpuNanos);
        }
    }

    CpuSnapshot.RunningCall snapshot(long nowNanos) {
        return new CpuSnapshot.RunningCall(
                method.name(), caller, Ledger.seconds(cpuNanos), Ledger.seconds(nowNanos - startNanos));
    }
}
