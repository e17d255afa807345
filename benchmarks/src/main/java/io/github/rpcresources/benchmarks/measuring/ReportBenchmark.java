package io.github.rpcresources.benchmarks.measuring;

import io.github.rpcresources.benchmarks.harness.Figures;
import io.grpc.internal.TransportFrameUtil;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A unary call with and without a load report, up to where its trailers are encoded for HTTP/2. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the setup method.
public class ReportBenchmark {
    @Param({"ours", "reporting"})
    public String contender;

    private CallPath unary;

    @Setup
    public void start() {
        unary = CallPath.unary(contender);
    }

    @TearDown
    public void check() {
        Figures.check(
                unary.latestTrailers().keys().contains("endpoint-load-metrics-bin") == contender.equals("reporting"),
                "The trailers are wrong");
    }

    @Benchmark
    public byte[][] call() {
        unary.call();
        return TransportFrameUtil.toHttp2Headers(unary.latestTrailers());
    }
}
