package io.github.rpcresources.executor.internal;

import java.util.concurrent.atomic.AtomicLong;

/** RPC load that a test sets by hand. */
final class FakeLoad implements RpcLoad {
    volatile boolean waiting;
    volatile boolean inFlight;
    final AtomicLong arrivals = new AtomicLong();

    @Override
    public boolean waiting() {
        return waiting;
    }

    @Override
    public boolean inFlight() {
        return inFlight;
    }

    @Override
    public long arrivals() {
        return arrivals.get();
    }
}
