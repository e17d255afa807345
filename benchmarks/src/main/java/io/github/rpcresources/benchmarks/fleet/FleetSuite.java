package io.github.rpcresources.benchmarks.fleet;

import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Jmh;
import io.github.rpcresources.benchmarks.harness.Suite;
import io.github.rpcresources.benchmarks.measuring.ReportBenchmark;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;

/**
 * Load reports, callers' caps and callers' meters. It needs Debian's {@code redis-server} and {@code prometheus}.
 *
 * <p>Each {@link Replica} is a Spring Boot app in its own process, and the client is stock grpc-java. Calls come at
 * random moments, with a deadline of 2 s. A row is one run, except that a cold replica joins five times under each
 * policy.
 *
 * <p>In {@link Steering}, a call holds one of its replica's eight connections for 40 ms on average, or for 160 ms on a
 * weak one. In {@link Tenants}, the truth is the handlers' own CPU clocks. Those leave out the interceptors, for which a
 * tenant is charged too. A virtual thread has no clock, so there the handler does a calibrated amount of arithmetic.
 *
 * <p>The filter is matched against {@code weak}, {@code equal}, {@code slows}, {@code virtual steering}, {@code cold},
 * {@code one process}, {@code virtual cap}, {@code redis}, {@code prometheus} and {@code cost}.
 */
public final class FleetSuite implements Suite {
    @Override
    public void run(Predicate<String> wanted) throws Exception {
        Steering.run(wanted);
        Tenants.run(wanted);
        if (wanted.test("cost")) {
            Map<String, Callable<Double>> contenders = new LinkedHashMap<>();
            for (String contender : List.of("ours", "reporting")) {
                contenders.put(
                        contender,
                        () -> Jmh.measure(ReportBenchmark.class, "call", 1, "contender", contender)
                                .nanos());
            }
            List<Double> nanos =
                    List.copyOf(Figures.interleavedMedians(5, contenders).values());
            Figures.header("A call with no report, ns", "With one", "The report");
            Figures.row(nanos.get(0), nanos.get(1), nanos.get(1) - nanos.get(0));
        }
    }
}
