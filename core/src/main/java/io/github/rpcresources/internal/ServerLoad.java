package io.github.rpcresources.internal;

import io.github.rpcresources.executor.internal.RpcLoad;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.PoolSettings;

/** The server's pool as the task executor sees it, in order to give way to calls, and as load reports do. */
record ServerLoad(DefaultSlotPool pool) implements RpcLoad {
    @Override
    public boolean waiting() {
        return pool.isBackedUp();
    }

    @Override
    public boolean inFlight() {
        return pool.inUse() > 0;
    }

    @Override
    public long arrivals() {
        return pool.stats().arrivals();
    }

    /** Returns the share of a fixed limit that is in use, or 0 unless one is enforced. */
    double shareOfSlots() {
        PoolSettings settings = pool.settings();
        Integer slots = settings.enforce() ? settings.fixedLimit() : null;
        return slots == null ? 0 : (double) pool.inUse() / slots;
    }
}
