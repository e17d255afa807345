package io.github.rpcresources.internal;

import io.github.rpcresources.load.internal.LoadMeter;
import io.github.rpcresources.slots.internal.PoolSettings;

import io.github.rpcresources.executor.internal.RpcLoad;
import io.github.rpcresources.slots.internal.DefaultSlotPool;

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


    LoadMeter.Occupied occupied() {
        PoolSettings settings = pool.settings();
        Integer slots = settings.enforce() ? settings.fixedLimit() : null;
        return new LoadMeter.Occupied(
                slots == null ? 0 : (double) pool.inUse() / slots,
                pool.waiting() + pool.stats().threadWaiters().count());
    }
}
