package io.github.rpcresources.cpu;

import java.util.concurrent.Executor;

/** Bills CPU time and allocation to names, and carries an RPC's account across threads. Not for implementing. */
public interface CpuLedger {
    /**
     * Bills this thread's work to {@code name} until the scope is closed, on the same thread. Scopes nest: the time is
     * taken out of the enclosing scope, RPC or task. Past 256 names, further ones share a row called {@code other}.
     */
    CpuScope open(String name);

    /** Returns an executor whose tasks are billed to the RPC or scope from which they were submitted. */
    Executor propagating(Executor executor);

    /** Returns a task that, wherever it runs, is billed to the RPC or scope that this thread is in now. */
    Runnable propagate(Runnable task);
}
