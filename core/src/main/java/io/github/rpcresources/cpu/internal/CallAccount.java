package io.github.rpcresources.cpu.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.spi.Names;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * One call's bill. Charges are summed here for the figures per call and per caller, and are posted to the method as
 * soon as they come to ten microseconds, and when the call ends.
 *
 * <p>Work that was handed to other threads may be charged at any time, even after {@link #end}. It still counts for
 * the method and the caller, but is too late for the cost per call.
 *
 * <p>An estimate that is charged here stands for many calls like this one, and is right only for the method and the caller.
 * The call's own figure and its budget go by its {@link CpuSamples}.
 */
public final class CallAccount implements Account {
    private static final long POST_EVERY_NANOS = TimeUnit.MICROSECONDS.toNanos(10);

    /** Each time a call has used this much more, it is listed as running and its caller's row is brought up to date. */
    private static final long REPORT_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long STRAY_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final AtomicLongFieldUpdater<CallAccount> CPU_NANOS =
            AtomicLongFieldUpdater.newUpdater(CallAccount.class, "cpuNanos");
    private static final AtomicLongFieldUpdater<CallAccount> REPORTED_NANOS =
            AtomicLongFieldUpdater.newUpdater(CallAccount.class, "reportedNanos");
    private static final AtomicLongFieldUpdater<CallAccount> UNPOSTED_NANOS =
            AtomicLongFieldUpdater.newUpdater(CallAccount.class, "unpostedNanos");
    private static final AtomicLongFieldUpdater<CallAccount> UNPOSTED_BYTES =
            AtomicLongFieldUpdater.newUpdater(CallAccount.class, "unpostedBytes");

    private static final AtomicLongFieldUpdater<CallAccount> ESTIMATED_NANOS =
            AtomicLongFieldUpdater.newUpdater(CallAccount.class, "estimatedNanos");

    private final Ledger ledger;
    private final MethodAccount method;
    private final long startNanos;

    private volatile @Nullable CallerAccount caller;
    private volatile long unpostedNanos;
    private volatile long unpostedBytes;
    private volatile long cpuNanos;
    private volatile long reportedNanos;

    /** A part of {@link #cpuNanos}. It grows first, so the rest is never overrated. */
    private volatile long estimatedNanos;

    private volatile @Nullable CpuSamples samples;
    private volatile boolean estimated;
    private volatile boolean unmeasured;
    private volatile boolean ended;
    private volatile boolean abandoned;

    // Published by the two flags above.
    private long cpuAtEndNanos;
    private long abandonedAtNanos;

    /** Set before the call's first callback. An HTTP request has none. */
    private @Nullable CallControl control;

    /** Made when the call first comes to be listed. */
    private volatile RunningCalls.@Nullable Listing listing;

    CallAccount(Ledger ledger, MethodAccount method, @Nullable CallerAccount caller, long startNanos) {
        this.ledger = ledger;
        this.method = method;
        this.caller = caller;
        this.startNanos = startNanos;
    }

    /** Bills this caller for whatever has not been reported yet. */
    public void setCaller(@Nullable CallerAccount named) {
        caller = named;
    }

    public void setControl(CallControl owner) {
        control = owner;
    }

    @Nullable
    CallControl control() {
        return control;
    }

    /**
     * Nobody waits for the call any more, so whatever it uses from now on is waste. Call it under no account stack's lock.
     *
     * @param worker a thread that is probably in the middle of work for the call, which so far was wanted
     */
    public void abandon(@Nullable Thread worker) {
        if (worker != null) {
            ledger.catchUp(worker);
        }
        abandonedAtNanos = ledger.clocks().nanoTime();
        abandoned = true;
    }

    /** A segment may have begun before the call was abandoned, but cannot have used more since than the time gone by. */
    private void noteIfAbandoned(long cpu) {
        if (abandoned) {
            method.noteAbandoned(Math.min(cpu, ledger.clocks().nanoTime() - abandonedAtNanos));
        }
    }

    @Override
    public void charge(long cpu, long bytes) {
        noteIfAbandoned(cpu);
        if (bytes > 0) {
            UNPOSTED_BYTES.addAndGet(this, bytes);
        } else if (bytes < 0) {
            method.charge(0, bytes);
        }
        // This adds and then reads the flag, and end() does the reverse, so one of them posts a late charge.
        if (UNPOSTED_NANOS.addAndGet(this, cpu) >= POST_EVERY_NANOS || ended) {
            afterPosting(post());
        }
    }

    @Override
    public void chargeEstimate(long cpu) {
        estimated = true;
        method.chargeEstimate(cpu);
        noteIfAbandoned(cpu);
        ESTIMATED_NANOS.addAndGet(this, cpu);
        afterPosting(CPU_NANOS.addAndGet(this, cpu));
    }

    /** The call was found at work, by a look that stands for this much CPU. Nobody is charged. */
    void noteSample(long nanos) {
        samples().add(nanos);
        checkBudget(cpuNanos);
        if (!ended || abandoned) {
            list();
        }
    }

    private synchronized CpuSamples samples() {
        CpuSamples known = samples;
        if (known == null) {
            known = new CpuSamples();
            samples = known;
        }
        return known;
    }

    private void checkBudget(long total) {
        if (control != null) {
            CpuSamples sampled = samples;
            control.noteCpu(total - estimatedNanos + (sampled == null ? 0 : sampled.lowerBoundNanos()));
        }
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

    @Override
    public String owner() {
        return method.name();
    }

    @Override
    public CallAccount callAccount() {
        return this;
    }

    /**
     * The app is answering the call from this thread. If the thread is billed to nobody and has been busy, that was
     * probably for this call, whose figures then lack it.
     */
    public void noteAnswerFrom(AccountStack accountStack) {
        long strayNanos = accountStack.isUnowned() ? accountStack.endUnownedStretch() : 0;
        if (strayNanos >= STRAY_NANOS) {
            unmeasured = true;
            ledger.strayWork().note(method, accountStack.thread, strayNanos);
        }
    }

    /** Returns the call's CPU so far. */
    @CanIgnoreReturnValue
    private long post() {
        long cpu = UNPOSTED_NANOS.getAndSet(this, 0);
        method.charge(cpu, unpostedBytes == 0 ? 0 : UNPOSTED_BYTES.getAndSet(this, 0));
        return CPU_NANOS.addAndGet(this, cpu);
    }

    private void afterPosting(long total) {
        checkBudget(total);
        if (ended) {
            report(0);
            if (abandoned && total - cpuAtEndNanos >= REPORT_EVERY_NANOS) {
                list();
            }
        } else if (total - reportedNanos >= REPORT_EVERY_NANOS) {
            report(0);
            list();
        }
    }

    private void list() {
        RunningCalls.Listing known = listing;
        if ((known == null || !known.isListed()) && postedNanos() >= REPORT_EVERY_NANOS) {
            listAnew();
        }
    }

    private synchronized void listAnew() {
        RunningCalls.Listing known = listing;
        if (known == null) {
            known = ledger.runningCalls().newListing(this);
            listing = known;
        }
        known.add();
    }

    private void report(int calls) {
        long total = cpuNanos;
        long unreported = Math.max(0, total - REPORTED_NANOS.getAndAccumulate(this, total, Math::max));
        CallerAccount payer = caller;
        if (payer != null) {
            payer.add(calls, unreported);
        }
    }

    /** Returns the CPU measured so far, or -1 if some of the call's work was not measured. */
    public long measuredCpuNanos() {
        return unmeasured || estimated ? -1 : cpuNanos + unpostedNanos;
    }

    /**
     * Closes the bill. Call it once, after the last callback.
     *
     * @param served false for a call that never reached its handler, whose small cost would hide what served calls cost
     */
    public void end(boolean served) {
        cpuAtEndNanos = cpuNanos + unpostedNanos;
        ended = true;
        post();
        RunningCalls.Listing known = listing;
        if (known != null) {
            known.remove();
        }
        if (caller != null) {
            report(1);
        }
        if (unmeasured) {
            method.countUnmeasuredCall();
        } else if (estimated) {
            method.countEstimatedCall();
        } else if (served) {
            method.cpuNanosPerCall().record(cpuNanos);
        }
    }

    /** Returns whether the call's last callback has returned. */
    boolean isClosed() {
        return ended;
    }

    boolean isAbandoned() {
        return abandoned;
    }

    /** Returns what this one call has used, as far as is known. */
    long postedNanos() {
        CpuSamples sampled = samples;
        return Math.max(0, cpuNanos - estimatedNanos) + (sampled == null ? 0 : sampled.sumNanos());
    }

    CpuSnapshot.RunningCall snapshot(String id, @Nullable Thread worker, long nowNanos) {
        CallerAccount payer = caller;
        return new CpuSnapshot.RunningCall(
                method.name(),
                payer == null ? null : payer.name(),
                Ledger.seconds(postedNanos()),
                Ledger.seconds(nowNanos - startNanos),
                id,
                worker == null ? null : Names.clean(worker.getName()),
                abandoned);
    }
}
