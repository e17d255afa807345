package io.github.rpcresources.call.internal;

import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.internal.Budget;
import java.util.concurrent.atomic.LongAdder;

/** One row of HTTP figures: a request method and the pattern of a handler, or one of the shared rows. */
public final class Route {
    private final MethodStats stats;
    private final MethodPlan plan;
    /** Requests that will count here unless a route is found for them. */
    final LongAdder undecided = new LongAdder();

    private volatile Priority priority = Priority.NORMAL;

    public Route(String name, Ledger ledger, SlidingWindows windows) {
        this.stats = MethodStats.ofRoute(name, this::priority, ledger, windows);
        this.plan = new MethodPlan(stats, null, null, false, false, Budget.NONE);
    }

    public MethodStats stats() {
        return stats;
    }

    public long undecided() {
        return undecided.sum();
    }

    MethodPlan plan() {
        return plan;
    }

    /** Returns the priority with which its latest request came to admission. */
    public Priority priority() {
        return priority;
    }

    void notePriority(Priority latest) {
        if (priority != latest) {
            priority = latest;
        }
    }
}
