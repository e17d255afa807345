package io.github.rpcresources.benchmarks.soak;

import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.github.rpcresources.benchmarks.harness.Suite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Runs the soak, and fails if a call is unaccounted for, anything is still held, or the server has grown. */
public final class SoakSuite implements Suite {
    private static final int MINUTES = 10;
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
            long leaks,
            long heapBytes,
            long threads) {
        static Report of(Child server) throws IOException {
            long[] n = Stream.of(server.ask("report").split(" ", -1))
                    .mapToLong(Long::parseLong)
                    .toArray();
            return new Report(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8], n[9]);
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
                "Leaks",
                "Heap, MB",
                "Threads");
        List<Report> reports = new ArrayList<>();
        try (Child server = SpringApp.launch(
                        SoakedServer.class, SpringApp.Dependencies.ALL_AND_ASYNC, LeakWatch.flags(128));
                Child client = new Child(UnrulyClient.class, LeakWatch.flags(64), server.ask("grpc-port"))) {
            var operator = new Operator(server.ask("http-port"));
            for (int minute = 1; minute <= MINUTES; minute++) {
                try (Child doomed = new Child(UnrulyClient.class, LeakWatch.flags(64), server.ask("grpc-port"))) {
                    doomed.ask("die", 10);
                    CompletableFuture<?> overHttp = operator.workFor(60);
                    Figures.check(client.askNumber("run", 60) == 0, "The client lost a message, hung or leaked");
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
                        now.leaks,
                        now.heapBytes / 1e6,
                        now.threads);
                Figures.check(now.open == 0 && now.held == 0 && now.leaks == 0, "The server holds on to something");
                reports.add(now);
            }
            System.out.printf(
                    "%nIt made %s reads, %s changes of settings and %s profiles.%n",
                    operator.reads, operator.changes, operator.profiles);
        }
        Report warm = reports.get(2);
        Report last = reports.get(MINUTES - 1);
        Figures.check(
                last.heapBytes <= warm.heapBytes + HEAP_SLACK_BYTES && last.threads <= warm.threads + THREAD_SLACK,
                "The server grew");
        System.out.println("\nThe soak passed.");
    }

    /** A call ends on the server a moment after its client has seen it end. */
    private static Report onceQuiet(Child server) throws Exception {
        Report report = Report.of(server);
        for (int tries = 0; tries < 20 && report.open + report.held > 0; tries++) {
            Thread.sleep(250);
            report = Report.of(server);
        }
        return report;
    }
}
