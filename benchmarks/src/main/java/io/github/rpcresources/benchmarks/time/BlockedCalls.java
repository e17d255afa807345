package io.github.rpcresources.benchmarks.time;

import io.github.rpcresources.benchmarks.harness.Arrivals;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Local;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** What ten thousand blocked calls cost the process, beside the same app with the product switched off. Half wait for a monitor, and half of those outlive their deadlines. */
final class BlockedCalls {
    private static final int CALLS = 10_000;
    private static final int SETTLE_SECONDS = 40;
    private static final int SECONDS = 20;
    private static final Pattern SAFEPOINT =
            Pattern.compile("^\\[([\\d.]+)s].*Safepoint \"(\\w+)\".*Total: (\\d+) ns", Pattern.MULTILINE);

    private record Cost(double samplerPercent, double processPercent, double pauseMillis, double stackPauseMillis) {}

    private BlockedCalls() {}

    static void run(Backends backends, Threads threads) throws IOException, InterruptedException {
        Cost off = measure(backends, threads, false);
        Cost on = measure(backends, threads, true);
        Figures.row(
                threads.title(),
                on.samplerPercent,
                on.processPercent,
                off.processPercent,
                on.pauseMillis,
                on.stackPauseMillis);
    }

    private static Cost measure(Backends backends, Threads threads, boolean enabled)
            throws IOException, InterruptedException {
        Path log = Files.createTempFile("safepoints", ".log");
        try (Child app = backends.launch(
                threads,
                List.of("-Xlog:safepoint:file=" + log + ":uptime:filecount=0"),
                "rpc-resources.enabled=" + enabled,
                "spring.grpc.server.shutdown.grace-period=0s")) {
            ManagedChannel channel = Local.channel((int) app.askNumber("port")).build();
            try {
                for (int i = 0; i < CALLS; i++) {
                    Arrivals.call(
                            channel, i % 2 == 0 ? HealthyService.PARK : HealthyService.BLOCK, i % 4 == 1 ? 30 : 300);
                }
                for (int second = 0; app.askNumber("blocked") < CALLS; second++) {
                    Figures.check(second < 200, "The calls did not all start");
                    TimeUnit.SECONDS.sleep(1);
                }
                TimeUnit.SECONDS.sleep(SETTLE_SECONDS);
                double from = app.askNumber("uptime");
                double samplerBefore = app.askNumber("sampler");
                double cpuBefore = app.askNumber("cpu");
                TimeUnit.SECONDS.sleep(SECONDS);
                double cpuNanos = app.askNumber("cpu") - cpuBefore;
                String pauses = Files.readString(log);
                double samplerNanos = app.askNumber("sampler") - samplerBefore;
                Figures.check(!enabled || app.ask("advice").contains("waiting for a lock"), "The lock was not found");
                return new Cost(
                        samplerNanos / 1e7 / SECONDS,
                        cpuNanos / 1e7 / SECONDS,
                        longestMillis(pauses, line -> Double.parseDouble(line.group(1)) >= from),
                        longestMillis(pauses, line -> line.group(2).equals("ThreadDump")));
            } finally {
                channel.shutdownNow();
            }
        } finally {
            Files.delete(log);
        }
    }

    private static double longestMillis(String log, Predicate<MatchResult> counts) {
        return SAFEPOINT
                .matcher(log)
                .results()
                .filter(counts)
                .mapToDouble(line -> Long.parseLong(line.group(3)) / 1e6)
                .max()
                .orElse(0);
    }
}
