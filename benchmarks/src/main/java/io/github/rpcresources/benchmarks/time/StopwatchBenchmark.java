package io.github.rpcresources.benchmarks.time;

import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.time.internal.CallTime;
import io.github.rpcresources.time.internal.OperationTime;
import io.github.rpcresources.util.internal.Clocks;
import io.github.rpcresources.util.internal.JvmClocks;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** All that is done for a unary call's time: its stopwatch, its duration and its posting. The overhead suite has the whole call. */
@State(Scope.Benchmark)
public class StopwatchBenchmark {
    private final Clocks clocks = new JvmClocks();
    private final OperationTime method = new OperationTime(new SlidingWindows(clocks::nanoTime), () -> 0);

    @Benchmark
    public CallTime call() {
        var time = new CallTime(clocks, clocks.nanoTime());
        time.conclude(method, null);
        time.postAll(method, 10, 10);
        return time;
    }

    @TearDown
    public void check() {
        Figures.check(method.totals().closed() > 0 && method.totals().callNanos() > 0, "No call was timed");
    }
}
