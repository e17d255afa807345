package io.github.rpcresources.slots.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.SlotRefusedException;
import io.github.rpcresources.time.internal.Wait;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The ticket of work that the pool runs once it has a slot, and whose slot the pool gives back.
 *
 * <p>A grant may race with the end of the result, as by a cancel. Whichever {@linkplain #claim claims} the ticket ends it:
 * the work when its stage ends, or the result at once.
 */
final class AsyncWork<T extends @Nullable Object> extends Ticket {
    final CompletableFuture<T> result = new CompletableFuture<>();

    private final String poolName;
    private final Supplier<? extends CompletionStage<T>> work;
    private final Executor stages;
    private final AtomicInteger claims = new AtomicInteger();
    private volatile Wait inQueue = Wait.NONE;

    /** After a wait, {@code stages} runs the app's code. The thread that ends the wait belongs to somebody else. */
    @SuppressWarnings("FutureReturnValueIgnored") // The caller sees any failure through the result itself.
    AsyncWork(
            String poolName,
            Workload workload,
            Priority priority,
            Supplier<? extends CompletionStage<T>> work,
            Executor stages) {
        super(workload, priority, 0, NO_DEADLINE);
        this.poolName = poolName;
        this.work = requireNonNull(work, "work");
        this.stages = stages;
        result.whenComplete((value, failure) -> {
            if (claim()) {
                abandon();
            }
        });
    }

    /** This sets the wait and then looks for a claim, and a claim does the reverse, so one of them ends it. */
    void endWhenClaimed(Wait wait) {
        inQueue = wait;
        if (claims.get() > 0) {
            wait.end();
        }
    }

    private boolean claim() {
        boolean first = claims.getAndIncrement() == 0;
        inQueue.end();
        return first;
    }

    /** Call it with the slot. */
    void start() {
        if (claim()) {
            try {
                var unused =
                        requireNonNull(work.get(), "the work returned no stage").whenComplete(this::end);
            } catch (Throwable failure) {
                end(null, failure);
            }
        }
    }

    /** The slot goes first, so that a stage of the result can take it again. */
    private void end(@Nullable T value, @Nullable Throwable failure) {
        finish(-1);
        if (failure == null) {
            result.complete(value);
        } else {
            result.completeExceptionally(failure);
        }
    }

    void fail(RefusalReason reason) {
        result.completeExceptionally(new SlotRefusedException(poolName, reason));
    }

    @Override
    protected void onGranted() {
        stages.execute(this::start);
    }

    @Override
    protected void onRefused(RefusalReason reason) {
        stages.execute(() -> {
            try {
                fail(reason);
            } catch (OutOfMemoryError e) {
                announceLater();
            }
        });
    }
}
