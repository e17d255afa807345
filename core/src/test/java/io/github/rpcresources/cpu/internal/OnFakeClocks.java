package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.time.OperationKind;
import java.time.Duration;

/** A ledger with one method, on clocks that a test moves. */
abstract class OnFakeClocks {
    final FakeClocks clocks = new FakeClocks();
    final Ledger ledger = new Ledger(true, clocks, new SlidingWindows(clocks::nanoTime));
    final OperationAccount method = ledger.newOperation("a/b", new TrafficCounters(), OperationKind.METHOD);

    void callback(CallAccount call, Duration work) {
        int mark = ledger.accountStack().enterCallback(call);
        clocks.work(work);
        ledger.accountStack().exit(mark);
    }

    Duration cpuOf(String scope) {
        return Duration.ofNanos(ledger.scopes().get(scope).cpuNanos());
    }
}
