package io.github.rpcresources.benchmarks.control;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.Empty;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.github.rpcresources.benchmarks.harness.Suite;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * How soon a change of settings or a stop takes hold, and what stopping abandoned calls is worth.
 *
 * <p>The filter is matched against the names of three parts:
 *
 * <ul>
 *   <li>{@code changes}: a {@link SettingsStorm} changes limits, modes, entries, a task group and batching. Meanwhile two
 *       streams run, and 16 calls at a time each spin for 1 ms and leave a task. That saturates two cores.
 *   <li>{@code stops}: a call spins with a checkpoint every 100 microseconds, until its budget or its client stops it.
 *       Each way is tried 100 times.
 *   <li>{@code goodput}: four callers each give up on one call after 10 ms, and then wait for the next. A call takes
 *       40 ms of CPU.
 * </ul>
 */
public final class ControlSuite implements Suite {
    private static final int STOPS = 100;
    private static final int CALLERS = 4;
    private static final long PATIENCE_MILLIS = 10;

    @Override
    public void run(Predicate<String> wanted) throws Exception {
        if (wanted.test("changes")) {
            try (var ours = new App(true)) {
                new SettingsStorm(ours.child, ours.channel).run();
            }
        }
        if (wanted.test("stops")) {
            try (var ours = new App(true)) {
                stops(ours);
            }
        }
        if (wanted.test("goodput")) {
            try (var ours = new App(true);
                    var stock = new App(false)) {
                compareGoodput(ours, stock);
            }
        }
    }

    private static void stops(App app) throws Exception {
        Calls.warmUp(app.child, app.channel, () -> ControlledApp.BRIEF);
        List<Double> pastBudget = new ArrayList<>();
        List<Double> pastCancel = new ArrayList<>();
        for (int i = 0; i < STOPS; i++) {
            Status status =
                    app.call(ControlledApp.OVERSPENDING, CallOptions.DEFAULT).join();
            Figures.check(status.getCode() == Status.Code.RESOURCE_EXHAUSTED, status.toString());
            pastBudget.add(app.lastStop()[0] / 1e6 - ControlledApp.MAX_CPU_MILLIS);

            Future<Empty> endless = ClientCalls.futureUnaryCall(
                    app.channel.newCall(ControlledApp.ENDLESS, CallOptions.DEFAULT), Empty.getDefaultInstance());
            Thread.sleep(50);
            long cancelledAt = System.nanoTime();
            endless.cancel(true);
            pastCancel.add((app.lastStop()[1] - cancelledAt) / 1e6);
        }
        Figures.header("A spinning call with checkpoints", "Median", "Worst");
        Figures.row("CPU past its max-cpu, ms", Figures.median(pastBudget), Collections.max(pastBudget));
        Figures.row("Time from the client's cancel, ms", Figures.median(pastCancel), Collections.max(pastCancel));
    }

    private static void compareGoodput(App ours, App stock) throws Exception {
        Map<String, Callable<Double>> runs = new LinkedHashMap<>();
        runs.put("Stock", () -> goodput(stock, ControlledApp.SEARCH));
        runs.put("Stock, with a handler that polls its Context", () -> goodput(stock, ControlledApp.WATCHFUL_SEARCH));
        runs.put("on-cancel: checkpoint", () -> goodput(ours, ControlledApp.SEARCH));
        Figures.interleavedMedians(1, runs);
        Map<String, Double> rates = Figures.interleavedMedians(5, runs);
        double base = requireNonNull(rates.get("Stock"));
        Figures.header("Half the calls are given up", "Answered a second", "Against stock");
        rates.forEach((name, rate) -> Figures.row(name, rate, Figures.times(rate / base)));
    }

    /** Each caller gives up on one call, and then waits for the next. */
    private static double goodput(App app, MethodDescriptor<Empty, Empty> method) throws InterruptedException {
        var answered = new LongAdder();
        long start = System.nanoTime();
        Runnable caller = () -> {
            while (System.nanoTime() - start < TimeUnit.SECONDS.toNanos(5)) {
                app.call(method, CallOptions.DEFAULT.withDeadlineAfter(PATIENCE_MILLIS, TimeUnit.MILLISECONDS))
                        .join();
                answered.add(app.call(method, CallOptions.DEFAULT).join().isOk() ? 1 : 0);
            }
        };
        Stream.generate(() -> CompletableFuture.runAsync(caller, task -> new Thread(task).start()))
                .limit(CALLERS)
                .toList()
                .forEach(CompletableFuture::join);
        double rate = answered.sum() / ((System.nanoTime() - start) / 1e9);
        Thread.sleep(300);
        return rate;
    }

    private static final class App implements AutoCloseable {
        final Child child;
        final ManagedChannel channel;

        App(boolean withStarter) throws IOException {
            child = SpringApp.launch(ControlledApp.class, SpringApp.Dependencies.ALL, Boolean.toString(withStarter));
            channel = Local.channel(Integer.parseInt(child.ask("grpc-port")))
                    .directExecutor()
                    .build();
        }

        CompletableFuture<Status> call(MethodDescriptor<Empty, Empty> method, CallOptions options) {
            var ended = new CompletableFuture<Status>();
            Calls.start(channel, method, options, ended::complete);
            return ended;
        }

        /** Returns the stopped handler's CPU, and when it stopped. On Linux, both processes read the same monotonic clock. */
        long[] lastStop() throws IOException {
            return Stream.of(child.ask("stop").split(" ", -1))
                    .mapToLong(Long::parseLong)
                    .toArray();
        }

        @Override
        public void close() throws IOException {
            channel.shutdownNow();
            child.close();
        }
    }
}
