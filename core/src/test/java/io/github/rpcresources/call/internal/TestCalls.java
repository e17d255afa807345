package io.github.rpcresources.call.internal;

import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.load.internal.LoadMeter;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.slots.internal.SlotPoolRegistry;
import io.github.rpcresources.spi.settings.OperationRules;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.FakeTimer;
import io.github.rpcresources.testing.TestCallers;
import io.github.rpcresources.time.internal.Wait;

/** The parts that calls need, with one slot, on clocks that a test moves, and with no threads. */
final class TestCalls {
    final FakeClocks clocks = new FakeClocks();
    final SlidingWindows windows = new SlidingWindows(clocks::nanoTime);
    final DefaultSlotPool pool = new SlotPoolRegistry(
                    PoolSettings.builder().limit(1).build(),
                    windows,
                    clocks,
                    new FakeTimer(clocks),
                    Runnable::run,
                    cause -> Wait.NONE)
            .server();
    final Ledger ledger;
    final DefaultCalls calls;

    TestCalls(boolean measuresCpu) {
        ledger = new Ledger(measuresCpu, clocks, windows);
        calls = new DefaultCalls(
                ledger,
                pool,
                new MethodRegistry(OperationRules.none(), ledger, windows, pool, method -> false),
                new RouteRegistry(ledger, windows, pool),
                new JobRegistry(ledger, windows),
                TestCallers.of(ledger),
                new LoadMeter(false, ledger.clocks(), () -> 0),
                Runnable::run);
    }
}
