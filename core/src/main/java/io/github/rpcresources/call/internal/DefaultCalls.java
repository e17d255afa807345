package io.github.rpcresources.call.internal;

import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.Calls;
import io.github.rpcresources.spi.Operation;
import io.github.rpcresources.spi.WorkContext;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Begins calls, and holds what they all share. */
public final class DefaultCalls implements Calls {
    private final Ledger ledger;
    private final DefaultSlotPool pool;
    private final MethodRegistry methods;
    private final RouteRegistry routes;
    private final Checkpoints checkpoints;
    private final CallThreads threads;
    private final Executor handOver;
    private final BlockedWaiters blockedWaiters = new BlockedWaiters();

    private final UnfinishedCalls unfinished = new UnfinishedCalls();

    /** {@code handOver} runs a brief task on a platform thread. */
    public DefaultCalls(
            Ledger ledger, DefaultSlotPool pool, MethodRegistry methods, RouteRegistry routes, Executor handOver) {
        this.threads = new CallThreads(pool, ledger.clocks());
        this.handOver = handOver;
        this.ledger = ledger;
        this.pool = pool;
        this.methods = methods;
        this.routes = routes;
        this.checkpoints = new Checkpoints(ledger);
    }

    @Override
    public Plan method(String fullName, String type) {
        return methods.plan(fullName, type);
    }

    @Override
    public RouteRegistry routes() {
        return routes;
    }

    /** Begins a call that counts nowhere unless it is bound, as one of a method that the server does not have. */
    public ActiveCall begin() {
        return new ActiveCall(this, null, null);
    }

    @Override
    public ActiveCall begin(Operation fallback, Call.@Nullable Finder finder) {
        return new ActiveCall(this, (Plan) fallback, finder);
    }

    @Override
    public void nameCallers() {
        ledger.callers().startNaming();
    }

    @Override
    public @Nullable WorkContext currentContext() {
        return ledger.currentContext();
    }

    @Override
    public Predicate<Call> atWork() {
        Set<Call> open = new HashSet<>();
        ledger.stacks().forEachOpenAccount(account -> {
            ActiveCall call = ActiveCall.behind(account);
            if (call != null) {
                open.add(call);
            }
        });
        return open::contains;
    }

    /** The transport has closed the call, whose last callback is to finish it. If that never comes, a {@link #tick} does. */
    public void expectFinish(CallLife closed) {
        if (!checkpoints.isClosed()) { // Or no tick would come to let go of it.
            unfinished.add(closed);
        }
    }

    public void tick() {
        unfinished.tick();
        threads.tick();
    }

    @Override
    public void watchContainer(IntSupplier waitingForThreads) {
        threads.watchContainer(waitingForThreads);
    }

    public CallThreads threads() {
        return threads;
    }

    Executor handOver() {
        return handOver;
    }

    public Ledger ledger() {
        return ledger;
    }

    public DefaultSlotPool pool() {
        return pool;
    }

    Checkpoints checkpoints() {
        return checkpoints;
    }

    BlockedWaiters blockedWaiters() {
        return blockedWaiters;
    }

    public void close() {
        checkpoints.close();
    }
}
