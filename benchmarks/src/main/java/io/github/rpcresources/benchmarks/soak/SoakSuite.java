package io.github.rpcresources.benchmarks.soak;

import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.github.rpcresources.benchmarks.harness.Suite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Runs a Spring app with every feature on for ten minutes, with a 128 MB heap and Netty's paranoid leak detection.
 *
 * <p>An {@link UnrulyClient} makes calls of all four types, a second one dies in mid-call each minute, and an {@link
 * Operator} uses the server over HTTP. After each minute the traffic stops, and the soak fails if a call is still open
 * or anything is still held. At the end it fails if some feature never took part, or if the server has grown since the
 * third minute.
 *
 * <p>The rows are named {@code Minute 1} to {@code Minute 10}, so the filter {@code 'Minute [12]$'} gives a short run.
 */
public final class SoakSuite implements Suite {
    private static final int MINUTES = 10;
    private static final int WARM_MINUTES = 3;
    private static final long HEAP_SLACK_BYTES = 3 << 20;
    private static final int THREAD_SLACK = 16;

    /** The server's state while no client is calling. */
    record Report(
            long calls,
            long waited,
            long refused,
            long requests,
            long stopped,
            long open,
            long held,
            long unsentBytes,
            long heldSenders,
            long leaks,
            long heapBytes,
            long threads) {
        static Report of(Child server) throws IOException {
            long[] n = Stream.of(server.ask("report").split(" ", -1))
                    .mapToLong(Long::parseLong)
                    .toArray();
            return new Report(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8], n[9], n[10], n[11]);
        }

        boolean isQuiet() {
            return open == 0 && held == 0 && unsentBytes == 0 && heldSenders == 0;
        }
    }

    @Override
    public void run(Predicate<String> wanted) throws Exception {
        Figures.header(
                "Minute",
                "Calls",
                "Waited",
                "Refused",
                "HTTP requests",
                "Stopped",
                "Still open",
                "Slots or tasks held",
                "Bytes unsent",
                "Senders held",
                "Leaks",
                "Heap, MB",
                "Threads");
        List<Report> reports = new ArrayList<>();
        try (Child server = SpringApp.launch(
                        SoakedServer.class, SpringApp.Dependencies.ALL_AND_ASYNC, LeakWatch.flags(128));
                Child client = new Child(UnrulyClient.class, LeakWatch.flags(64), server.ask("grpc-port"))) {
            var operator = new Operator(server.ask("http-port"));
            for (int minute = 1; minute <= MINUTES; minute++) {
                if (!wanted.test("Minute " + minute)) {
                    continue;
                }
                try (Child doomed = new Child(UnrulyClient.class, LeakWatch.flags(64), server.ask("grpc-port"))) {
                    doomed.ask("die", 10);
                    CompletableFuture<?> overHttp = operator.workFor(60);
                    Figures.check(client.askNumber("run", 60) == 0, "A call went wrong, or the client leaked");
                    overHttp.join();
                }
                Report now = onceQuiet(server);
                Figures.row(
                        minute,
                        now.calls,
                        now.waited,
                        now.refused,
                        now.requests,
                        now.stopped,
                        now.open,
                        now.held,
                        now.unsentBytes,
                        now.heldSenders,
                        now.leaks,
                        now.heapBytes / 1e6,
                        now.threads);
                Figures.check(now.isQuiet() && now.leaks == 0, "The server holds on to something");
                reports.add(now);
            }
            Map<String, Long> counts = new LinkedHashMap<>(FeatureCounts.of(server));
            counts.putAll(FeatureCounts.of(client));
            counts.putAll(operator.counts());
            checkAllTookPart(counts);
        }
        if (reports.size() <= WARM_MINUTES) {
            System.out.println("\nThe run was too short to tell whether the server grows. All else passed.");
            return;
        }
        Report warm = reports.get(WARM_MINUTES - 1);
        Report last = reports.get(reports.size() - 1);
        Figures.check(
                last.heapBytes <= warm.heapBytes + HEAP_SLACK_BYTES && last.threads <= warm.threads + THREAD_SLACK,
                "The server grew");
        System.out.println("\nThe soak passed.");
    }

    private static void checkAllTookPart(Map<String, Long> counts) {
        Figures.header("What took part", "Count");
        counts.forEach((feature, count) -> Figures.row(feature, count));
        counts.forEach((feature, count) -> Figures.check(count > 0, "This never took part: " + feature));
    }

    /** A call ends on the server a moment after its client has seen it end. */
    private static Report onceQuiet(Child server) throws Exception {
        Report report = Report.of(server);
        for (int tries = 0; tries < 20 && !report.isQuiet(); tries++) {
            Thread.sleep(250);
            report = Report.of(server);
        }
        return report;
    }
}
