package io.github.rpcresources.benchmarks.measuring;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.metrics.Bucket;
import io.github.rpcresources.metrics.Histogram;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One record into one series that all threads share. Both sides have the buckets of slot depth. */
@State(Scope.Benchmark)
public class RecordBenchmark {
    private final RpcResources resources = RpcResources.builder().build();
    private final Histogram histogram = resources.metrics().histogram("depth");
    private final DistributionSummary summary = DistributionSummary.builder("depth")
            .serviceLevelObjectives(resources.snapshot().slots().get(0).depthBuckets().stream()
                    .mapToLong(Bucket::le)
                    .filter(edge -> edge > 0)
                    .asDoubleStream()
                    .toArray())
            .register(new SimpleMeterRegistry());

    /** Values from 0 to 1023, in no order that a branch predictor could learn. */
    @State(Scope.Thread)
    public static class Values {
        private int state = 1;

        int next() {
            state = state * 1_664_525 + 1_013_904_223;
            return state >>> 22;
        }
    }

    @Benchmark
    public void ours(Values values) {
        histogram.record(values.next());
    }

    @Benchmark
    public void micrometer(Values values) {
        summary.record((double) values.next());
    }

    @TearDown
    public void checkThatValuesWereKept() {
        double mean = summary.count() > 0
                ? summary.mean()
                : requireNonNull(histogram.lastMinute().mean());
        Figures.check(Math.abs(mean - 511.5) < 5, "The mean of what was recorded is wrong");
        resources.close();
    }
}
