package io.github.rpcresources.executor.internal;

/** What the executor needs to know about RPCs. It is read with the executor's lock held, so it must not block. */
public interface RpcLoad {
    /** Returns whether any RPC is waiting because the server's pool is full. */
    boolean waiting();

    /** Returns whether any RPC is being served. */
    boolean inFlight();

    /** Returns how many RPCs have arrived since startup. */
    long arrivals();
}
