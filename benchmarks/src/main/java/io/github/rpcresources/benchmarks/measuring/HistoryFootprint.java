package io.github.rpcresources.benchmarks.measuring;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.call.internal.OperationStats;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.internal.Reporting;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.util.internal.Clocks;
import io.github.rpcresources.util.internal.JvmClocks;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** The heap that a full history takes, with 500 busy methods and busy pools. Its clock is moved on, to spare the quarter of an hour. */
final class HistoryFootprint {
    private HistoryFootprint() {}

    static long bytes(int pools) {
        var jvm = new JvmClocks();
        var skippedNanos = new AtomicLong();
        var clocks = (Clocks) Proxy.newProxyInstance(
                Clocks.class.getClassLoader(),
                new Class<?>[] {Clocks.class},
                (proxy, method, arguments) -> method.getName().equals("nanoTime")
                        ? jvm.nanoTime() + skippedNanos.get()
                        : method.invoke(jvm, arguments));
        var engine = new Engine(Settings.DEFAULTS, clocks);
        IntStream.range(0, 500).forEach(i -> engine.methods().declare(Calls.SERVICE + "/Method" + i, "unary"));
        IntStream.range(1, pools).forEach(i -> engine.pools().pool("pool-" + i, 10));
        engine.close(Duration.ZERO);
        Collection<OperationStats> methods = engine.methods().stats().all();

        IntStream.range(0, 100).forEach(i -> fillHistograms(engine));
        long before = Cpu.liveHeapBytes();
        var reporting = new Reporting(
                engine.settings(),
                engine.calls(),
                engine.pools(),
                engine.scheduler(),
                engine.batching(),
                engine.backlogs());
        for (int point = 0; point < 400; point++) {
            methods.forEach(method -> requireNonNull(method.account())
                    .charge(ThreadLocalRandom.current().nextLong(1, 10_000_000), 0));
            fillHistograms(engine);
            for (int second = 0; second < 5; second++) {
                skippedNanos.addAndGet(TimeUnit.SECONDS.toNanos(1));
                reporting.tick();
            }
        }
        long bytes = Cpu.liveHeapBytes() - before;
        Figures.check(
                reporting.history().since(Instant.MIN).size() >= 179
                        && engine.pools().all().all().size() == pools,
                "The history is not full");

        return bytes;
    }

    /** A point shares the figures that have not changed with the one before, so idle pools would cost nearly nothing. */
    private static void fillHistograms(Engine engine) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        engine.pools()
                .all()
                .all()
                .forEach(pool -> random.longs(random.nextInt(1, 10), 0, 10).forEach(depth -> {
                    pool.stats().depth().record(depth);
                    pool.stats().waitNanos().record(1000 * depth);
                }));
    }
}
