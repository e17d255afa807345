package io.github.rpcresources.testing;

import io.github.rpcresources.executor.internal.RpcLoad;
import java.util.concurrent.atomic.AtomicLong;

/** RPC load that a test sets by hand. */
public final class FakeLoad implements RpcLoad {
    public volatile boolean waiting;
    public volatile boolean inFlight;
    public final AtomicLong arrivals = new AtomicLong();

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
