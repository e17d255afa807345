package io.github.rpcresources.benchmarks.streams;

import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.streams.internal.Backlog;
import io.github.rpcresources.streams.internal.Backlogs;
import io.github.rpcresources.streams.internal.StreamLimit;
import io.github.rpcresources.streams.internal.StreamSettings;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** What a send does to count its bytes, with backpressure off. The sampler reads the transport's queue, and no send does. */
@State(Scope.Benchmark)
public class CountingBenchmark {
    static final String TITLE = "Counting unsent bytes";

    private final Backlogs all = new Backlogs(StreamSettings.of(Settings.DEFAULTS), System::nanoTime);
    private final Backlog backlog = all.newBacklog(all.served("benchmarks.Exports/Export"), new Idle());

    @Benchmark
    public boolean message() {
        backlog.noteUnaskedSend();
        backlog.wrote(37);
        return all.hasBackpressure();
    }

    @TearDown
    public void check() {
        Figures.check(backlog.writtenCost() > 0, "No message was counted");
    }

    private static final class Idle implements Backlog.Owner {
        @Override
        public long queuedBytes() {
            return 0;
        }

        @Override
        public boolean end(StreamLimit limit) {
            return false;
        }

        @Override
        public @Nullable Thread heldSender() {
            return null;
        }
    }
}
