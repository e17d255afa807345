package io.github.rpcresources.cpu.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.testing.FakeClocks;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Also covers {@link TotalsAccount}. */
class LedgerTest extends OnFakeClocks {
    @Test
    void aCallsSmallestChargesReachItsMethodWhenItEndsAndAfterwards() {
        ledger.callers().startNaming();
        BareCallAccount call =
                new BareCallAccount(ledger, method, ledger.callers().forCall("acme"));
        call.charge(300, 16);

        CompletableFuture.runAsync(() -> call.finish()).join();

        assertThat(method.cpuNanos()).isEqualTo(300);
        assertThat(method.allocatedBytes()).isEqualTo(16);
        assertThat(method.cpuNanosPerCall().total().count()).isOne();
        call.charge(200, 8);
        assertThat(method.cpuNanos()).isEqualTo(500);
        assertThat(method.allocatedBytes()).isEqualTo(24);
        assertThat(ledger.snapshot(List.of()).callers())
                .extracting(CpuSnapshot.Caller::name, CpuSnapshot.Caller::calls, CpuSnapshot.Caller::cpuSeconds)
                .containsExactly(tuple("acme", 1L, 500e-9));
    }

    @Test
    void workHandedToAnotherThreadStaysOnTheSameAccount() {
        try (CpuScope scope = ledger.open("parent")) {
            CompletableFuture.runAsync(
                            () -> clocks.work(ofMillis(6)), ledger.propagating(task -> new Thread(task).start()))
                    .join();
        }

        eventually(() -> cpuOf("parent").equals(ofMillis(6)));
    }

    @Test
    void anUnreadableClockLeavesTheFiguresUnknownRatherThanZero() {
        Ledger blind = new Ledger(
                true,
                new FakeClocks() {
                    @Override
                    public long threadCpuNanos() {
                        return -1;
                    }
                },
                new SlidingWindows(clocks::nanoTime));

        blind.open("unknown").close();

        assertThat(blind.snapshot(List.of()).scopes()).containsExactly(new CpuSnapshot.Scope("unknown", null, null));
    }
}
