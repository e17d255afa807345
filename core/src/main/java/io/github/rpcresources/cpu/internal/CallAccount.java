package io.github.rpcresources.cpu.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.time.OperationKind;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * What one call has cost. Charges are summed here for the figures per call and per caller. They are posted to the call's
 * operation as soon as that is known and they come to ten microseconds, and when the call ends.
 *
 * <p>Work that was handed to other threads may be charged at any time, even after {@link #end}. It still counts for
 * the operation and the caller, but as <em>late</em> CPU, and not in the cost per call.
 *
 * <p>An estimate that is charged here stands for many calls like this one, and is right only for the operation and the caller.
 * The call's own figure and its budget go by its {@link CpuSamples}.
 *
 * <p>The subclass is the call itself. Its methods here are called from any thread, under any lock.
 */
public abstract class CallAccount implements Account {
    /** For how long after its end the work that a call left running is taken to be its own. */
    private static final long AFTERMATH_NANOS = TimeUnit.SECONDS.toNanos(10);

    private static final long POST_EVERY_NANOS = TimeUnit.MICROSECONDS.toNanos(10);

    /** Each time a call has used this much more, its caller's row is brought up to date. */
    private static final long REPORT_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long STRAY_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final AtomicLongFieldUpdater<CallAccount> CPU_NANOS =
            AtomicLongFieldUpdater.newUpdater(CallAccount.class, "cpuNanos");
    private static final AtomicLongFieldUpdater<CallAccount> REPORTED_NANOS =
            AtomicLongFieldUpdater.newUpdater(CallAccount.class, "reportedNanos");
    private static final AtomicLongFieldUpdater<CallAccount> UNPOSTED_NANOS =
            AtomicLongFieldUpdater.newUpdater(CallAccount.class, "unpostedNanos");
    private static final AtomicLongFieldUpdater<CallAccount> BYTES =
            AtomicLongFieldUpdater.newUpdater(CallAccount.class, "allocatedBytes");
    private static final AtomicLongFieldUpdater<CallAccount> POSTED_BYTES =
            AtomicLongFieldUpdater.newUpdater(CallAccount.class, "postedBytes");

    private static final AtomicLongFieldUpdater<CallAccount> ESTIMATED_NANOS =
            AtomicLongFieldUpdater.newUpdater(CallAccount.class, "estimatedNanos");

    private static final AtomicLongFieldUpdater<CallAccount> UNPOSTED_ESTIMATE_NANOS =
            AtomicLongFieldUpdater.newUpdater(CallAccount.class, "unpostedEstimateNanos");

    protected final Ledger ledger;
    private final long startNanos;

    /** The part of the ledger that is charged too, where that is not the sum of its operations. */
    private final @Nullable Account part;

    /** Null until the call is bound, and always with the ledger off. Charges write and then read it, and binding the reverse. */
    private volatile @Nullable OperationAccount operation;

    private volatile @Nullable CallerAccount caller;
    private volatile long unpostedEstimateNanos;
    private volatile long unpostedNanos;
    private volatile long allocatedBytes;
    private volatile long postedBytes;
    private volatile long cpuNanos;
    private volatile long reportedNanos;

    /** A part of {@link #cpuNanos}. It grows first, so the rest is never overrated. */
    private volatile long estimatedNanos;

    private volatile @Nullable CpuSamples samples;
    private volatile boolean estimated;
    private volatile boolean unmeasured;
    private volatile boolean allocationMissed;
    private volatile boolean wasting;

    /** Published by {@link #wasting}. */
    private long wasteBeganAtNanos;

    /** Others may see it late, which only follows the call's work a little longer. */
    private long endedAtNanos;

    /** The thread that last began to work for the call. Others may see a stale value. */
    private @Nullable AccountStack latestWorker;

    protected CallAccount(Ledger ledger, OperationKind kind) {
        this.ledger = ledger;
        this.startNanos = ledger.clocks().nanoTime();
        this.part = ledger.partFor(kind);
    }

    /** Returns whether the call's last callback has returned. It turns true before {@link #end} is called. */
    protected abstract boolean isFinished();

    /** Lets a call that is not bound yet find its operation, and {@link #postTo} it. */
    protected abstract void seekOperation();

    /** Hears the least CPU that the call has used so far, each time that some is posted. */
    protected abstract void noteCpu(long totalNanos);

    /** Bills the caller. The call is bound by then, and counts as one call when it has ended. */
    protected abstract void reportTo(CallerAccount payer, int calls, long cpuNanos);

    /** Gives the operation all that has been charged so far, and all that is to come. Call it once. */
    protected final void postTo(@Nullable OperationAccount known) {
        if (known == null) {
            return;
        }
        operation = known;
        if (unmeasured) {
            known.markUnmeasured();
        }
        if (estimated) {
            postEstimate(known);
        }
        if (unpostedNanos >= POST_EVERY_NANOS) {
            post(known);
        }
    }

    private @Nullable OperationAccount operation() {
        if (operation == null) {
            seekOperation();
        }
        return operation;
    }

    public final long startNanos() {
        return startNanos;
    }

    /** Returns how long ago the call arrived. */
    public final long ageNanos() {
        return ledger.clocks().nanoTime() - startNanos;
    }

    /** Returns null if nothing names callers. */
    public final @Nullable CallerAccount caller() {
        return caller;
    }

    /** Bills this caller for whatever has not been reported yet. */
    protected final void billCaller(@Nullable CallerAccount named) {
        caller = named;
    }

    /**
     * Nobody waits for the call any more, so whatever it uses from now on is waste. Call it under no account stack's lock.
     *
     * @param worker the stack of a thread that is probably in the middle of work for the call, which so far was wanted
     */
    protected final void startWaste(@Nullable AccountStack worker) {
        if (worker instanceof PlatformAccountStack platform && ledger.isEnabled()) {
            platform.catchUp(ledger.clocks().nanoTime());
        }
        wasteBeganAtNanos = ledger.clocks().nanoTime();
        wasting = true;
    }

    /** A segment may have begun before the waste did, but cannot have used more since than the time gone by. */
    private void noteIfLateOrWasted(OperationAccount known, long cpu) {
        if (endedAtNanos != 0) {
            known.noteLate(cpu);
        }
        if (wasting) {
            known.noteAbandoned(Math.min(cpu, ledger.clocks().nanoTime() - wasteBeganAtNanos));
        }
    }

    @Override
    public final void charge(long cpu, long bytes) {
        charge(part, cpu, bytes);
    }

    private void charge(@Nullable Account also, long cpu, long bytes) {
        if (also != null) {
            also.charge(cpu, bytes);
        }
        if (bytes > 0) {
            BYTES.addAndGet(this, bytes);
        } else if (bytes < 0) {
            allocationMissed = true;
        }
        long unposted = UNPOSTED_NANOS.addAndGet(this, cpu);
        OperationAccount known = operation();
        if (known == null) {
            return;
        }
        noteIfLateOrWasted(known, cpu);
        if (bytes < 0) {
            known.charge(0, bytes);
        }
        // This adds and then looks for the end, and the end does the reverse, so one of them posts a late charge.
        if (unposted >= POST_EVERY_NANOS || isFinished()) {
            afterPosting(post(known));
        }
    }

    @Override
    public final void chargeEstimate(long cpu) {
        chargeEstimate(part, cpu);
    }

    private void chargeEstimate(@Nullable Account also, long cpu) {
        if (also != null) {
            also.chargeEstimate(cpu);
        }
        estimated = true;
        UNPOSTED_ESTIMATE_NANOS.addAndGet(this, cpu);
        OperationAccount known = operation();
        if (known != null) {
            noteIfLateOrWasted(known, cpu);
            if (cpu > 0 && !wasting && !hasEnded()) {
                known.noteEstimateWhileOpen(cpu);
            }
            afterPosting(postEstimate(known));
        }
    }

    /** Returns the call's CPU so far. */
    @CanIgnoreReturnValue
    private long postEstimate(OperationAccount known) {
        long cpu = unpostedEstimateNanos == 0 ? 0 : UNPOSTED_ESTIMATE_NANOS.getAndSet(this, 0);
        known.chargeEstimate(cpu);
        ESTIMATED_NANOS.addAndGet(this, cpu);
        return CPU_NANOS.addAndGet(this, cpu);
    }

    /** The call was found at work, by a look that stands for this much CPU. Nobody is charged. */
    void noteSample(long nanos) {
        if (operation == null) {
            return;
        }
        samples().add(nanos);
        checkBudget(cpuNanos);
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
        CpuSamples sampled = samples;
        noteCpu(total - estimatedNanos + (sampled == null ? 0 : sampled.lowerBoundNanos()));
    }

    @Override
    public final void markUnmeasured() {
        markUnmeasured(part);
    }

    private void markUnmeasured(@Nullable Account also) {
        if (also != null) {
            also.markUnmeasured();
        }
        unmeasured = true;
        OperationAccount known = operation();
        if (known != null) {
            known.markUnmeasured();
        }
    }

    @Override
    public final boolean isBrief() {
        OperationAccount known = operation;
        return known != null && known.isBrief();
    }

    @Override
    public final @Nullable String owner() {
        OperationAccount known = operation();
        return known == null ? null : known.name();
    }

    @Override
    public final CallAccount callAccount() {
        return this;
    }

    @Override
    public final void noteWorker(AccountStack worker) {
        if (latestWorker != worker) { // Storing a reference costs a barrier, and a stream's is mostly the same.
            latestWorker = worker;
        }
    }

    protected final @Nullable AccountStack latestWorker() {
        return latestWorker;
    }

    @Override
    public final boolean isLongOver() {
        long endedAt = endedAtNanos;
        return endedAt != 0 && ledger.clocks().nanoTime() - endedAt > AFTERMATH_NANOS;
    }

    @Override
    public final Account forTask() {
        return part == null || part == ledger.tasks() ? this : new HandedToTask();
    }

    /**
     * The app is answering the call from this thread. If the thread is billed to nobody and has been busy, that was
     * probably for this call, whose figures then lack it.
     */
    protected final void noteAnswerFrom(AccountStack accountStack) {
        OperationAccount known = operation;
        if (known == null || !accountStack.isUnowned()) {
            return;
        }
        long strayNanos = accountStack.endUnownedStretch();
        if (strayNanos >= STRAY_NANOS) {
            unmeasured = true;
            ledger.strayWork().note(known, accountStack.thread, strayNanos);
        }
    }

    /** Returns the call's CPU so far. */
    @CanIgnoreReturnValue
    private long post(OperationAccount known) {
        long cpu = UNPOSTED_NANOS.getAndSet(this, 0);
        long bytes = allocatedBytes;
        known.charge(
                cpu,
                bytes == postedBytes ? 0 : Math.max(0, bytes - POSTED_BYTES.getAndAccumulate(this, bytes, Math::max)));
        return CPU_NANOS.addAndGet(this, cpu);
    }

    private void afterPosting(long total) {
        checkBudget(total);
        if (isFinished() || total - reportedNanos >= REPORT_EVERY_NANOS) {
            report(0);
        }
    }

    private void report(int calls) {
        long total = cpuNanos;
        long unreported = Math.max(0, total - REPORTED_NANOS.getAndAccumulate(this, total, Math::max));
        CallerAccount payer = caller;
        if (payer != null) {
            reportTo(payer, calls, unreported);
        }
    }

    /** Returns the CPU measured so far, or -1 if some of the call's work was not measured. */
    public final long measuredCpuNanos() {
        return unmeasured || estimated || !ledger.isEnabled() ? -1 : cpuNanos + unpostedNanos;
    }

    /** Like {@link #measuredCpuNanos}, for allocation. */
    public final long measuredBytes() {
        return allocationMissed || measuredCpuNanos() < 0 ? -1 : allocatedBytes;
    }

    /** Returns the CPU that has been measured so far, whether or not that is all. */
    public final long cpuWithoutEstimates() {
        return Math.max(0, cpuNanos + unpostedNanos - estimatedNanos);
    }

    /**
     * Closes the account. Call it once, when the call is bound and after the last callback.
     *
     * @param served false for a call that never reached its handler, whose small cost would hide what served calls cost
     */
    protected final void end(boolean served) {
        endedAtNanos = ledger.clocks().nanoTime();
        OperationAccount known = operation;
        if (known != null) {
            post(known);
            long bytes = measuredBytes();
            if (bytes < 0) {
                known.countUnmeasuredAllocation();
            } else if (served) {
                known.recordServedBytes(bytes);
            }
            if (unmeasured) {
                known.countUnmeasuredCall();
            } else if (estimated) {
                known.countEstimatedCall();
            } else if (served) {
                known.cpuNanosPerCall().record(cpuNanos);
            }
        }
        if (caller != null) {
            report(1);
        }
    }

    /** Returns what this one call has used, as far as is known. */
    public final long postedNanos() {
        CpuSamples sampled = samples;
        return Math.max(0, cpuNanos - estimatedNanos) + (sampled == null ? 0 : sampled.sumNanos());
    }

    /** A task's CPU is in its route or job, but in the ledger it counts as the task groups' own. */
    private final class HandedToTask implements Account {
        @Override
        public void noteWorker(AccountStack worker) {
            CallAccount.this.noteWorker(worker);
        }

        @Override
        public void charge(long cpu, long bytes) {
            CallAccount.this.charge(ledger.tasks(), cpu, bytes);
        }

        @Override
        public void chargeEstimate(long cpu) {
            CallAccount.this.chargeEstimate(ledger.tasks(), cpu);
        }

        @Override
        public void markUnmeasured() {
            CallAccount.this.markUnmeasured(ledger.tasks());
        }

        @Override
        public @Nullable String owner() {
            return CallAccount.this.owner();
        }

        @Override
        public boolean hasEnded() {
            return CallAccount.this.hasEnded();
        }

        @Override
        public boolean isLongOver() {
            return CallAccount.this.isLongOver();
        }

        @Override
        public CallAccount callAccount() {
            return CallAccount.this;
        }
    }
}
