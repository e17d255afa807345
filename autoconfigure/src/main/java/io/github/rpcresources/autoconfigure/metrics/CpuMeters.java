package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.cpu.ThreadKind;
import io.github.rpcresources.cpu.internal.EventLoopAccounting;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.TotalsAccount;
import io.github.rpcresources.internal.Engine;
import io.micrometer.core.instrument.Tags;
import java.util.Locale;

/**
 * Where the process's CPU goes. The unattributed rest has no counter: it is a difference of clocks that step apart,
 * and a counter that once goes down reads as a restart.
 */
final class CpuMeters {
    private static final String BILLED = "CPU time with a known owner, each second counted once";

    private CpuMeters() {}

    static void bind(Engine engine, Meters meters) {
        Ledger ledger = engine.ledger();
        Meters.Source<Engine> process = meters.of(engine, Tags.empty());
        process.gauge(
                "cpu.available",
                "cores",
                "The container's CPU quota, or else the processor count",
                from -> ledger.clocks().availableCores());
        if (ledger.clocks().processCpuNanos() >= 0) {
            process.seconds(
                    "cpu.process",
                    "CPU time of the whole process",
                    from -> ledger.clocks().processCpuNanos());
        }
        process.tagged("owner", "task")
                .seconds("cpu.billed", BILLED, from -> ledger.tasks().cpuNanos());
        if (!ledger.isEnabled()) {
            return;
        }
        process.tagged("owner", "method").seconds("cpu.billed", BILLED, CpuMeters::methodNanos);
        process.tagged("owner", "scope")
                .seconds(
                        "cpu.billed",
                        BILLED,
                        from -> ledger.scopes().all().stream()
                                .mapToLong(TotalsAccount::cpuNanos)
                                .sum());
        process.tagged("owner", "transport")
                .seconds("cpu.billed", BILLED, from -> ledger.transport().cpuNanos());
        process.seconds(
                "cpu.routes",
                "CPU time of HTTP requests, outside task groups",
                from -> ledger.routes().cpuNanos());
        for (ThreadKind kind : ThreadKind.values()) {
            process.tagged("kind", kind.name().toLowerCase(Locale.ROOT))
                    .seconds(
                            "cpu.threads",
                            "CPU time that is billed to nobody, by the kind of thread",
                            from -> ledger.threadPools().cpuNanos(kind));
        }
        ledger.transport()
                .loops()
                .watch(loop -> meters.of(loop, Tags.of("thread", loop.name()))
                        .share(
                                "cpu.transport.utilization",
                                "Share of one core that an event loop used over the last minute",
                                EventLoopAccounting.Loop::utilization));
        ledger.scopes().watch(scope -> bindScope(meters.of(scope, Tags.of("scope", scope.name()))));
    }

    private static void bindScope(Meters.Source<TotalsAccount> meters) {
        meters.seconds("cpu.scope", "CPU time billed to a named scope", TotalsAccount::cpuNanos);
        meters.bytes("cpu.scope.allocated", "Heap allocated in a named scope", TotalsAccount::allocatedBytes);
    }

    private static long methodNanos(Engine engine) {
        return engine.methods().stats().all().stream()
                .map(method -> method.account())
                .mapToLong(account -> account == null ? 0 : account.cpuNanos())
                .sum();
    }
}
