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

/** Load reports, callers' caps and callers' meters. It needs Debian's {@code redis-server} and {@code prometheus}. */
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
