package io.github.rpcresources.benchmarks;

import static java.util.Map.entry;

import io.github.rpcresources.benchmarks.background.ExecutorSuite;
import io.github.rpcresources.benchmarks.control.ControlSuite;
import io.github.rpcresources.benchmarks.fleet.FleetSuite;
import io.github.rpcresources.benchmarks.harness.Suite;
import io.github.rpcresources.benchmarks.measuring.EndpointSuite;
import io.github.rpcresources.benchmarks.measuring.LedgerSuite;
import io.github.rpcresources.benchmarks.measuring.OverheadSuite;
import io.github.rpcresources.benchmarks.measuring.RecordingSuite;
import io.github.rpcresources.benchmarks.overload.FairnessSuite;
import io.github.rpcresources.benchmarks.overload.OverloadSuite;
import io.github.rpcresources.benchmarks.soak.SoakSuite;
import io.github.rpcresources.benchmarks.streams.StreamsSuite;
import io.github.rpcresources.benchmarks.time.TimeSuite;
import io.github.rpcresources.benchmarks.unary.UnarySuite;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Runs one suite, and prints its figures as Markdown. Run it on a machine that is doing nothing else. */
public final class Benchmarks {
    private static final Map<String, Suite> SUITES = new TreeMap<>(Map.ofEntries(
            entry("unary", new UnarySuite()),
            entry("streams", new StreamsSuite()),
            entry("recording", new RecordingSuite()),
            entry("overhead", new OverheadSuite()),
            entry("time", new TimeSuite()),
            entry("ledger", new LedgerSuite()),
            entry("soak", new SoakSuite()),
            entry("endpoint", new EndpointSuite()),
            entry("overload", new OverloadSuite()),
            entry("fairness", new FairnessSuite()),
            entry("fleet", new FleetSuite()),
            entry("executor", new ExecutorSuite()),
            entry("control", new ControlSuite())));

    private Benchmarks() {}

    public static void main(String[] arguments) throws Exception {
        Suite suite = arguments.length == 0 ? null : SUITES.get(arguments[0]);
        if (suite == null) {
            System.err.println("Usage: benchmarks/run SUITE [ROW-FILTER], where SUITE is one of " + SUITES.keySet());
            System.exit(2);
            return;
        }
        Pattern filter = Pattern.compile(arguments.length > 1 ? arguments[1] : "");
        System.out.printf(
                "%s, on JDK %s with %d cores%n%n",
                arguments[0], Runtime.version(), Runtime.getRuntime().availableProcessors());
        suite.run(filter.asPredicate());
    }
}
