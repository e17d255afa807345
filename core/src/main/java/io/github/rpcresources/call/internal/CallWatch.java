package io.github.rpcresources.call.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.spi.Failure;
import io.github.rpcresources.streams.internal.Backlog;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.time.internal.Cause;
import io.github.rpcresources.time.internal.OperationTime;
import io.github.rpcresources.util.internal.BoundedRegistry;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One call as the sampler and readers see it from outside, at any point of its life: before it has a thread, before its operation is
 * known, and after its close. Any thread may use it, unless a method says otherwise.
 */
public final class CallWatch {
    /** A request's filters may take this long before its time counts under its fallback. It would then be missing from its route. */
    private static final long MAX_UNROUTED_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** An RPC that the executor has rejected looks like one that waits for it, until later ones have passed it for a while. */
    private static final long WAITING_AFTER_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long LOST_AFTER_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final Failure LOST = new Failure("REJECTED_BY_EXECUTOR", Failure.Blame.SERVER);

    private final ActiveCall call;

    /** Null unless the call is an RPC. */
    private final @Nullable Arrival arrival;

    /** Set and then the call's plan is read, and a start does the reverse, so a call that starts is never left forgotten. */
    private volatile boolean forgotten;

    /** Whether the transport has closed the call. Only the sampler reads it, and may do so late. */
    private boolean expectsFinish;

    private boolean overdue;

    private volatile @Nullable Replies replies;

    /** What an RPC has sent and its client has yet to read. */
    public interface Replies {
        Backlog backlog();

        /** Ends a call that the app has closed, and drops what is unsent. Returns false if nothing is, or if that has been done. */
        boolean stopAfterClose(Ending reason);
    }

    CallWatch(ActiveCall call, @Nullable Arrival arrival) {
        this.call = call;
        this.arrival = arrival;
    }

    /** Only for an RPC. */
    public Arrival arrival() {
        return requireNonNull(arrival);
    }

    /** Set it to null once the transport is done with the call, since it leads to the transport's objects. */
    public void setReplies(@Nullable Replies unsent) {
        replies = unsent;
    }

    @Nullable
    Replies replies() {
        return replies;
    }

    boolean isRpc() {
        return arrival != null;
    }

    long executorNanos() {
        return arrival == null ? 0 : arrival.nanosSoFar();
    }

    /** Returns whether it is an RPC that has not got its first thread. None may ever come to finish it. */
    boolean isUnstarted() {
        return isRpc() && !call.isBound();
    }

    private boolean seemsRejected() {
        return isUnstarted() && arrival().seemsRejected();
    }

    private boolean isLost() {
        return seemsRejected() && call.ageNanos() >= LOST_AFTER_NANOS;
    }

    /** Returns whether its time is running, as far as is known. */
    boolean isOpen() {
        return !call.time().isStopped() && !seemsRejected();
    }

    /** Returns the measured wait that the call is in, if any. */
    public @Nullable Cause declaredWait() {
        return arrival != null && arrival.isWaiting()
                ? Cause.of(TimeKind.EXECUTOR)
                : call.time().declaredWait();
    }

    /** Returns the row that the call is in, or is likely to end up in. An RPC of a method that was never seen has none. */
    private @Nullable OperationStats likelyRow() {
        Plan likely = call.likelyPlan();
        return likely != null
                ? likely.stats()
                : call.calls().methods().stats().find(arrival().method()).orElse(null);
    }

    /** Returns the name of that row. It gives no route a row, and so may be called under a lock. */
    public String name() {
        call.seekOperation(false);
        OperationStats row = likelyRow();
        return row == null ? BoundedRegistry.OTHER : row.name();
    }

    /** Returns the row in which the call's time counts now, or null if that has to wait until the call is bound. */
    @Nullable
    OperationStats timedIn() {
        return isRpc() || call.isBound() || call.ageNanos() >= MAX_UNROUTED_NANOS ? likelyRow() : null;
    }

    /** Counts something in the time of the call's operation, now or once that is known. */
    void count(Consumer<OperationTime> entry) {
        OperationStats row = timedIn();
        if (row != null) {
            entry.accept(row.time());
        } else if (!isRpc()) {
            call.count(stats -> entry.accept(stats.time()));
        }
    }

    /** The transport has closed the call, whose last callback is to finish it. If that never comes, a {@link #visit} does. */
    public void expectFinish() {
        expectsFinish = true;
    }

    /** Returns whether the open calls are to forget this one, since it may never start. */
    boolean forgetIfUnstarted() {
        if (isUnstarted() && (call.time().isStopped() || isLost())) {
            forgotten = true;
            return isUnstarted();
        }
        return false;
    }

    /** The RPC has been bound, on its first thread. */
    void started() {
        if (forgotten) {
            call.time().takeBackLoss();
            call.calls().open().add(call);
        }
    }

    /**
     * Posts the call's time so far, and finishes it the second time that it is found closed. For the sampler only, under no lock,
     * since it may give a route its row.
     */
    void visit() {
        call.seekOperation(true);
        OperationStats row = timedIn();
        if (row != null && isLost()) {
            call.time().concludeAsLost(row.time(), LOST);
        } else if (row != null && !mayBeRejected()) {
            call.time().postSoFar(row.time(), call.cpuWithoutEstimates(), executorNanos());
        }
        if (overdue) {
            call.life().finish();
        }
        overdue = expectsFinish;
    }

    private boolean mayBeRejected() {
        return isUnstarted() && !call.time().isStopped() && (seemsRejected() || call.ageNanos() < WAITING_AFTER_NANOS);
    }
}
