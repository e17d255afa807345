package io.github.rpcresources.testing;

import io.github.rpcresources.call.internal.Callers;
import io.github.rpcresources.caps.internal.CapRegistry;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.cpu.internal.CallerRegistry;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.internal.CallerRule;
import io.github.rpcresources.spi.settings.Settings;
import java.util.List;
import java.util.stream.Stream;

/** Callers for tests of the queue. */
public final class TestCallers {
    private TestCallers() {}

    /** Returns a registry for which no time passes. */
    public static CallerRegistry registry() {
        return registry(new FakeClocks());
    }

    public static CallerRegistry registry(FakeClocks clocks) {
        CallerRegistry callers = new Ledger(true, clocks, new SlidingWindows(clocks::nanoTime)).callers();
        callers.startNaming();
        return callers;
    }

    /** Returns callers that each have a share of their own, of weight 1. */
    public static List<CallerAccount> established(String... names) {
        CallerRegistry callers = registry();
        callers.configure(Stream.of(names).map(name -> weighted(name, 1)).toList());
        return Stream.of(names).map(callers::forCall).toList();
    }

    public static CallerRule weighted(String name, double weight) {
        return new CallerRule(name, weight, CpuLimit.unlimited(), Double.POSITIVE_INFINITY, null);
    }

    /** Returns callers that have no settings. */
    public static Callers of(Ledger ledger) {
        var caps = new CapRegistry(ledger.clocks(), new FakeTimer(new FakeClocks()), task -> false);
        return new Callers(ledger, caps, Settings.DEFAULTS);
    }
}
