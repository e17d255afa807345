package io.github.rpcresources.call.internal;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.cpu.internal.Account;
import io.github.rpcresources.cpu.internal.CallAccount;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP request's figures. They are held here until its route is known, and then go to that route's own books.
 *
 * <p>Any thread may report. The monitor is this request's alone, and is not taken once the route is known.
 */
final class RouteBooks implements CallBooks {
    private final Ledger ledger;
    private final Route unmatched;
    private final AtomicBoolean closed = new AtomicBoolean();

    private volatile @Nullable MethodBooks routed;
    /** Dropped with the route's arrival, since it leads to the request. */
    private volatile @Nullable RouteFinder finder;

    private volatile Route fallback;
    private volatile @Nullable Route route;
    private volatile @Nullable Priority priority;
    private volatile @Nullable CallerAccount caller;
    private volatile boolean served = true;

    @GuardedBy("this")
    private final List<Consumer<MethodBooks>> held = new ArrayList<>(2);

    @GuardedBy("this")
    private long heldNanos;

    @GuardedBy("this")
    private long heldBytes;

    @GuardedBy("this")
    private long heldEstimateNanos = -1;

    @GuardedBy("this")
    private boolean heldUnmeasured;

    RouteBooks(Ledger ledger, Route unmatched, RouteFinder finder) {
        this.ledger = ledger;
        this.fallback = unmatched;
        this.unmatched = unmatched;
        this.finder = finder;
        unmatched.undecided.increment();
    }

    void expect(@Nullable Route likely, Priority asked) {
        priority = asked;
        if (likely != null) {
            fallback = likely;
        }
    }

    @CanIgnoreReturnValue
    synchronized MethodBooks open(Route found) {
        MethodBooks books = routed;
        if (books != null) {
            return books;
        }
        books = new MethodBooks(ledger, found.stats(), caller);
        for (Consumer<MethodBooks> entry : held) {
            entry.accept(books);
        }
        CallAccount account = books.account();
        if (account != null) {
            account.charge(heldNanos, heldBytes);
            if (heldEstimateNanos >= 0) {
                account.chargeEstimate(heldEstimateNanos);
            }
            if (heldUnmeasured) {
                account.markUnmeasured();
            }
        }
        route = found;
        finder = null;
        routed = books;
        unmatched.undecided.decrement();
        return books;
    }

    private @Nullable MethodBooks routed() {
        return routed(false);
    }

    private @Nullable MethodBooks routed(boolean mayAddRow) {
        RouteFinder asked = finder;
        Route found = asked == null ? null : asked.find(mayAddRow);
        return found == null ? routed : open(found);
    }

    void close() {
        if (closed.compareAndSet(false, true)) {
            MethodBooks books = Objects.requireNonNullElseGet(routed(true), () -> open(fallback));
            Priority asked = priority;
            if (asked != null) {
                requireNonNull(route).notePriority(asked);
            }
            books.end(served);
        }
    }

    boolean isClosed() {
        return closed.get();
    }

    /** Returns an account that charges the request, and that part of the ledger too. */
    Account accountUnder(Account part) {
        return new RequestAccount(part);
    }

    private synchronized void post(Consumer<MethodBooks> entry) {
        MethodBooks books = routed;
        if (books == null) {
            held.add(entry);
        } else {
            entry.accept(books);
        }
    }

    /** Returns false if the route has come meanwhile. */
    private synchronized boolean hold(long cpuNanos, long bytes, long estimateNanos, boolean unmeasured) {
        if (routed != null) {
            return false;
        }
        heldNanos += cpuNanos;
        heldBytes += Math.max(0, bytes);
        heldEstimateNanos = estimateNanos < 0 ? heldEstimateNanos : Math.max(0, heldEstimateNanos) + estimateNanos;
        heldUnmeasured |= unmeasured;
        return true;
    }

    @Override
    public String name() {
        MethodBooks books = routed(true);
        return books == null ? fallback.stats().name() : books.name();
    }

    @Override
    public void setCaller(@Nullable CallerAccount named) {
        caller = named;
        post(books -> books.setCaller(named));
    }

    @Override
    public @Nullable CallerAccount caller() {
        return caller;
    }

    @Override
    public long cpuNanos() {
        MethodBooks books = routed();
        return books != null ? books.cpuNanos() : heldCpuNanos();
    }

    private synchronized long heldCpuNanos() {
        return !ledger.isEnabled() || heldUnmeasured || heldEstimateNanos >= 0 ? -1 : heldNanos;
    }

    @Override
    public void recordWait(long nanos) {
        post(books -> books.recordWait(nanos));
    }

    @Override
    public void countRefusal(RefusalReason reason) {
        post(books -> books.countRefusal(reason));
    }

    @Override
    public void countOutlivedSlot() {
        // Only RPCs are watched for that.
    }

    @Override
    public void countRanPastLimit() {
        // A request has no later callbacks.
    }

    @Override
    public long callsInFlight() {
        return 0;
    }

    @Override
    public long endedAtNanos() {
        MethodBooks books = routed;
        return books == null ? 0 : books.endedAtNanos();
    }

    /** Admission is done with the request, which has yet to leave the outer filters. */
    @Override
    public void end(boolean reachedHandler) {
        served = reachedHandler;
    }

    private final class RequestAccount implements Account {
        private final Account part;

        RequestAccount(Account part) {
            this.part = part;
        }

        @Override
        public void charge(long cpuNanos, long bytes) {
            part.charge(cpuNanos, bytes);
            CallAccount own = routed() == null && hold(cpuNanos, bytes, -1, false) ? null : callAccount();
            if (own != null) {
                own.charge(cpuNanos, bytes);
            }
        }

        @Override
        public void chargeEstimate(long cpuNanos) {
            part.chargeEstimate(cpuNanos);
            CallAccount own = routed() == null && hold(0, 0, cpuNanos, false) ? null : callAccount();
            if (own != null) {
                own.chargeEstimate(cpuNanos);
            }
        }

        @Override
        public void markUnmeasured() {
            part.markUnmeasured();
            CallAccount own = routed() == null && hold(0, 0, -1, true) ? null : callAccount();
            if (own != null) {
                own.markUnmeasured();
            }
        }

        @Override
        public boolean isBrief() {
            CallAccount own = callAccount();
            return own != null && own.isBrief();
        }

        @Override
        public @Nullable String owner() {
            MethodBooks books = routed();
            return books == null ? null : books.name();
        }

        @Override
        public @Nullable CallAccount callAccount() {
            MethodBooks books = routed;
            return books == null ? null : books.account();
        }
    }
}
