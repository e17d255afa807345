package io.github.rpcresources.testing;

import io.github.rpcresources.cpu.internal.CallerRegistry;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.metrics.internal.SlidingWindows;

/** Callers for tests of the queue. */
public final class TestCallers {
    private TestCallers() {}

    /** Returns a registry for which no time passes. */
    public static CallerRegistry registry() {
        FakeClocks clocks = new FakeClocks();
        CallerRegistry callers = new Ledger(true, clocks, new SlidingWindows(clocks::nanoTime)).callers();
        callers.startNaming();
        return callers;
    }
}
