package io.github.rpcresources.benchmarks.time;

import com.google.protobuf.Empty;
import io.github.rpcresources.benchmarks.harness.Arrivals;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Local;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/**
 * Ten minutes in which nothing is wrong, from a cold start. Lookups come steadily, in bursts of up to 200, and at five times the rate
 * in every third minute. Long polls have events in every other minute. Streams last up to two minutes, and their clients cancel them.
 */
final class QuietTraffic {
    private static final int SECONDS = Integer.getInteger("seconds", 600);
    private static final int POLLERS = 25;
    private static final int WATCHERS = 20;

    private final ManagedChannel channel;
    private final long startNanos = System.nanoTime();
    private final LongAdder failed = new LongAdder();
    private volatile boolean over;

    private QuietTraffic(ManagedChannel channel) {
        this.channel = channel;
    }

    static void run(Backends backends, Threads threads) throws IOException, InterruptedException {
        try (Child app = backends.launch(threads, List.of())) {
            var traffic =
                    new QuietTraffic(Local.channel((int) app.askNumber("port")).build());
            try {
                traffic.measure(app, threads);
            } finally {
                traffic.over = true;
                traffic.channel.shutdownNow();
            }
        }
    }

    private long minute() {
        return TimeUnit.NANOSECONDS.toMinutes(System.nanoTime() - startNanos);
    }

    private void measure(Child app, Threads threads) throws IOException, InterruptedException {
        for (int i = 0; i < POLLERS; i++) {
            poll(HealthyService.POLL);
            poll(HealthyService.ASYNC_POLL);
        }
        IntStream.range(0, WATCHERS).forEach(i -> watch());
        var random = new SplittableRandom(26);
        Map<String, Integer> verdicts = new TreeMap<>();
        List<String> findings = new ArrayList<>();
        try (var steady = new Arrivals(20, () -> lookUp(minute() % 3 == 2 ? 5 : 1));
                var bursts = new Arrivals(0.15, () -> lookUp(minute() == 0 ? 0 : random.nextInt(50, 200)))) {
            for (int step = 0; System.nanoTime() - startNanos < TimeUnit.SECONDS.toNanos(SECONDS); step++) {
                TimeUnit.MILLISECONDS.sleep(20);
                if (minute() % 2 == 0) {
                    app.ask("publish");
                }
                if (step % 50 == 0) {
                    String[] answer = app.ask("advice").split("\t", -1);
                    verdicts.merge(answer[0].toLowerCase(Locale.ROOT), 1, Integer::sum);
                    if (!answer[1].isEmpty()) {
                        findings.add("At " + TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos) + " s: "
                                + answer[1]);
                    }
                }
            }
        }
        findings.forEach(System.err::println);
        Figures.check(failed.sum() == 0, "The traffic was not healthy");
        Figures.row(threads.title(), findings.size(), verdicts, findings.isEmpty() ? "" : findings.get(0));
    }

    private void lookUp(int calls) {
        for (int i = 0; i < calls; i++) {
            start(HealthyService.LOOK_UP, () -> {});
        }
    }

    private void poll(MethodDescriptor<Empty, Empty> method) {
        start(method, () -> poll(method));
    }

    private void start(MethodDescriptor<Empty, Empty> method, Runnable then) {
        Calls.start(channel, method, CallOptions.DEFAULT.withDeadlineAfter(30, TimeUnit.SECONDS), status -> {
            if (!over) {
                failed.add(status.isOk() ? 0 : 1);
                then.run();
            }
        });
    }

    private void watch() {
        ClientCall<Empty, Empty> call = channel.newCall(HealthyService.WATCH, CallOptions.DEFAULT);
        call.start(new ClientCall.Listener<Empty>() {}, new Metadata());
        call.request(Integer.MAX_VALUE);
        call.sendMessage(Empty.getDefaultInstance());
        call.halfClose();
        CompletableFuture.delayedExecutor(ThreadLocalRandom.current().nextInt(5, 120), TimeUnit.SECONDS)
                .execute(() -> {
                    call.cancel("Seen enough", null);
                    if (!over) {
                        watch();
                    }
                });
    }
}
