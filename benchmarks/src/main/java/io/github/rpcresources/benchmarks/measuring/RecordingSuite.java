package io.github.rpcresources.benchmarks.measuring;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Jmh;
import io.github.rpcresources.benchmarks.harness.Suite;
import io.github.rpcresources.metrics.Distribution;
import io.github.rpcresources.metrics.Histogram;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The cost and accuracy of a histogram. */
public final class RecordingSuite implements Suite {
    @Override
    public void run(Predicate<String> wanted) throws Exception {
        if (wanted.test("record")) {
            Figures.header("Threads on one series", "Micrometer, ns of CPU", "Ours, ns of CPU", "Micrometer / ours");
            for (int threads : new int[] {1, 2, 8}) {
                double rival = Jmh.measure(RecordBenchmark.class, "micrometer", threads)
                        .nanos();
                double ours =
                        Jmh.measure(RecordBenchmark.class, "ours", threads).nanos();
                Figures.row(threads, rival, ours, Figures.times(rival / ours));
            }
        }
        if (wanted.test("percentiles")) {
            Figures.header("Percentiles of 200 log-normal samples of 10,000 values", "Worst error, %");
            Figures.row("p50, p90, p99 and max", worstPercentileError() * 100);
        }
    }

    private static double worstPercentileError() {
        Random random = new Random(1);
        double worst = 0;
        try (RpcResources resources = RpcResources.builder().build()) {
            for (int sample = 0; sample < 200; sample++) {
                double scale = 5 + random.nextDouble() * 15;
                long[] values = LongStream.generate(() -> (long) Math.exp(scale + random.nextGaussian()))
                        .limit(10_000)
                        .sorted()
                        .toArray();
                Histogram histogram = resources.metrics().histogram("sample " + sample);
                LongStream.of(values).forEach(histogram::record);
                Distribution summary = histogram.lastMinute();
                worst = DoubleStream.of(
                                worst,
                                error(summary.p50(), values[4999]),
                                error(summary.p90(), values[8999]),
                                error(summary.p99(), values[9899]),
                                error(summary.max(), values[9999]))
                        .max()
                        .orElseThrow();
            }
        }
        return worst;
    }

    private static double error(@Nullable Double measured, long exact) {
        return Math.abs(requireNonNull(measured) / exact - 1);
    }
}
