package io.github.rpcresources.spi;

import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.streams.StreamsSnapshot;
import java.util.List;

/** What a rule of advice may look at. These are values, and all the rules of one run get the same. */
public interface Facts {
    Settings settings();

    Wiring.Transports transports();

    Series series();

    CpuSnapshot cpu();

    List<SlotPoolSnapshot> pools();

    ExecutorSnapshot executor();

    BatchingSnapshot batching();

    StreamsSnapshot streams();
}
