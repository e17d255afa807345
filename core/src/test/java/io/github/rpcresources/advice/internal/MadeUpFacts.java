package io.github.rpcresources.advice.internal;

import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.history.internal.Recorder;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.Series;
import io.github.rpcresources.spi.Series.Total;
import io.github.rpcresources.spi.Wiring;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.streams.StreamsSnapshot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Facts that a test sets by hand, on fake time. The process has four cores. */
final class MadeUpFacts implements Facts {
    static final long SECOND = 1_000_000_000;
    static final BatchingSnapshot.Calls CALLS_OFF = new BatchingSnapshot.Calls("off", null, 0, 0, null);

    final List<SlotPoolSnapshot> pools = new ArrayList<>();
    final List<ExecutorSnapshot.Group> groups = new ArrayList<>();
    final List<CpuSnapshot.TransportThread> eventLoops = new ArrayList<>();
    final List<CpuSnapshot.ThreadPool> threads = new ArrayList<>();
    final List<String> stacks = new ArrayList<>();
    final List<CpuSnapshot.RunningCall> running = new ArrayList<>();
    StreamsSnapshot streams = new StreamsSnapshot(false, 0, 64 << 20, 0, 0, 0, 0, List.of());
    Double throttledShare;
    BatchingSnapshot batching = new BatchingSnapshot("off", null, List.of(), null, null, CALLS_OFF);

    private final Map<Total, Map<String, Long>> totals = new HashMap<>();
    private Settings settings = Settings.DEFAULTS;
    private long nanos;
    private final Recorder recorder = new Recorder(() -> nanos, Duration.ZERO, settings);

    void change(Consumer<Settings.Builder> change) {
        Settings.Builder builder = settings.toBuilder();
        change.accept(builder);
        settings = builder.build();
        recorder.reconfigure(settings);
    }

    void add(Total total, String subject, long amount) {
        if (totals.putIfAbsent(total, new LinkedHashMap<>()) == null) {
            recorder.track(() -> totals.get(total), Map.of(total, Long::longValue));
        }
        totals.get(total).merge(subject, amount, Long::sum);
    }

    void eachSecond(int seconds, Runnable second) {
        for (int i = 0; i < seconds; i++) {
            second.run();
            nanos += SECOND;
            recorder.tick();
        }
    }

    void pass(int seconds) {
        eachSecond(seconds, () -> {});
    }

    void useCores(int cores, int seconds) {
        eachSecond(seconds, () -> add(CoreTotals.CPU_EACH_SECOND, CoreTotals.ALL, cores * SECOND));
    }

    @Override
    public Settings settings() {
        return settings;
    }

    @Override
    public Wiring.Transports transports() {
        return new Wiring.Transports(false, stacks, 0, false, false, false);
    }

    @Override
    public Series series() {
        return recorder.series();
    }

    @Override
    public CpuSnapshot cpu() {
        return new CpuSnapshot(
                4,
                null,
                null,
                0,
                0,
                0,
                0,
                null,
                eventLoops,
                List.of(),
                List.of(),
                running,
                0,
                threads,
                null,
                0,
                throttledShare,
                null);
    }

    @Override
    public List<SlotPoolSnapshot> pools() {
        return pools;
    }

    @Override
    public ExecutorSnapshot executor() {
        return new ExecutorSnapshot(4, 4, null, null, groups);
    }

    @Override
    public StreamsSnapshot streams() {
        return streams;
    }

    @Override
    public BatchingSnapshot batching() {
        return batching;
    }
}
