package io.github.rpcresources.call.internal;

import io.github.rpcresources.cpu.internal.Account;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.Origin;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.Workload;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP request as a call. It starts at the outermost filter, before anyone knows its route, and has no priority and no
 * slot until it reaches admission, if it ever does. Any thread may use it.
 *
 * <p>A thread that works for it is not in one of its callbacks, which would keep the slot: a handler may stream from the
 * request's own thread for hours.
 */
public final class ActiveRequest extends ActiveCall {
    private final Ledger ledger;
    private final DefaultSlotPool pool;
    private final RouteBooks books;
    private final boolean inTask;
    private volatile @Nullable CallAdmission admitted;

    public ActiveRequest(Ledger ledger, DefaultSlotPool pool, Route unmatched, RouteFinder finder) {
        this(ledger, pool, unmatched.plan(), new RouteBooks(ledger, unmatched, finder), false);
    }

    private ActiveRequest(Ledger ledger, DefaultSlotPool pool, MethodPlan plan, RouteBooks books, boolean inTask) {
        super(
                ledger,
                plan,
                books,
                books.accountUnder(inTask ? ledger.tasks() : ledger.routes()),
                new CallAdmission(pool, null, SlotUse.EXEMPT, books));
        this.ledger = ledger;
        this.pool = pool;
        this.books = books;
        this.inTask = inTask;
    }

    /**
     * Gives the request a priority, and an admission with which to ask for a slot. An outer filter that retries brings it
     * here again.
     *
     * @param workload null if it takes no slot
     * @param likelyRoute where it counts if it never reaches a handler
     */
    public CallAdmission reachAdmission(
            @Nullable Workload workload, @Nullable Priority priority, @Nullable Route likelyRoute) {
        var admission = new CallAdmission(pool, workload, SlotUse.WHOLE_CALL, books);
        setPriority(priority);
        books.expect(likelyRoute, priority());
        admitted = admission;
        return admission;
    }

    @Override
    public CallAdmission admission() {
        return Objects.requireNonNullElse(admitted, super.admission());
    }

    /** A request may give its slot back long before it ends, and its tasks still have its priority. */
    @Override
    public @Nullable Origin openCall() {
        return admitted != null && !hasEnded() ? this : null;
    }

    /** Returns a test of whether some thread is on a request's bill, as of now. It costs a look at every thread. */
    public static Predicate<ActiveRequest> haveThreadsAtWork(Ledger ledger) {
        Set<RouteBooks> open = new HashSet<>();
        ledger.forEachOpenAccount(account -> {
            if (account instanceof ActiveRequest request) {
                open.add(request.books);
            }
        });
        return request -> open.contains(request.books);
    }

    /** Only the first route that a request is given counts. */
    public void setRoute(Route route) {
        books.open(route);
    }

    /** This thread starts to work for the request. Returns the mark to pass to {@link #exit}. */
    @Override
    public int enter() {
        return ledger.enter(ledger.accountStack(), this);
    }

    @Override
    public void exit(int mark) {
        ledger.leave(ledger.accountStack(), mark);
    }

    /** The request is over, and its figures are posted. */
    @Override
    public void finish() {
        aboutToClose();
        admission().finish();
        books.close();
    }

    @Override
    public boolean hasEnded() {
        return books.isClosed();
    }

    /** A task's CPU is in the route's row, but in the ledger it counts as the task groups' own. */
    @Override
    public Account forTask() {
        if (inTask) {
            return this;
        }
        var same = new ActiveRequest(ledger, pool, plan(), books, true);
        same.setPriority(givenPriority());
        same.admitted = admitted;
        return same;
    }
}
