package io.github.rpcresources.benchmarks.time;

import io.github.rpcresources.benchmarks.harness.Arrivals;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Local;
import io.github.rpcresources.time.TimeKind;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs each method while it is well, plants its cause, and reads the product's figures once a second beside the {@link Truth}. */
final class PlantedCauses {
    private static final int WARM_UP_SECONDS = 12;
    private static final int WELL_SECONDS = 8;
    private static final int PLANTED_SECONDS = 15;
    private static final int DEADLINE_SECONDS = 2;
    private static final int NEIGHBOURS = 5;

    private final Child app;
    private final Channel channel;
    private final Threads threads;

    private PlantedCauses(Child app, Channel channel, Threads threads) {
        this.app = app;
        this.channel = channel;
        this.threads = threads;
    }

    static void run(Backends backends, Threads threads, List<Plant> plants) throws IOException, InterruptedException {
        try (Child app = backends.launch(threads, List.of())) {
            ManagedChannel channel = Local.channel((int) app.askNumber("port")).build();
            try {
                Calls.closedLoop(channel, () -> Calls.method(PlantedService.WARM_UP), 6, WARM_UP_SECONDS);
                for (Plant plant : plants) {
                    new PlantedCauses(app, channel, threads).measure(plant);
                }
            } finally {
                channel.shutdownNow();
            }
        }
    }

    private void measure(Plant plant) throws IOException, InterruptedException {
        List<Process> neighbours = new ArrayList<>();
        try (var traffic = new Arrivals(
                plant.callsPerSecond, () -> Arrivals.call(channel, Calls.method(plant.name()), DEADLINE_SECONDS))) {
            TimeUnit.SECONDS.sleep(WELL_SECONDS);
            Figures.check(app.ask("time", plant).endsWith("\t"), "There was a finding before anything was planted");
            app.ask("plant", plant);
            if (plant == Plant.NEIGHBOUR) {
                pinAppTo("0");
                for (int i = 0; i < NEIGHBOURS; i++) {
                    neighbours.add(
                            new ProcessBuilder("taskset", "-c", "0", "bash", "-c", "while ((SECONDS < 30)); do :; done")
                                    .start());
                }
            }
            watch(plant);
        } finally {
            neighbours.forEach(Process::destroy);
            app.ask("plant");
            if (plant == Plant.NEIGHBOUR) {
                pinAppTo("0-" + (Runtime.getRuntime().availableProcessors() - 1));
            }
        }
        TimeUnit.SECONDS.sleep(DEADLINE_SECONDS);
    }

    private void pinAppTo(String cores) throws IOException, InterruptedException {
        new ProcessBuilder("taskset", "-a", "-c", "-p", cores, Long.toString(app.pid()))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start()
                .waitFor();
    }

    private void watch(Plant plant) throws IOException, InterruptedException {
        Set<String> planted = plant.kinds.stream().map(TimeKind::name).collect(Collectors.toSet());
        long start = System.nanoTime();
        String leadsFrom = "never";
        String advisedFrom = "never";
        String[] answer = {};
        for (int second = 1; second <= PLANTED_SECONDS; second++) {
            TimeUnit.NANOSECONDS.sleep(start + TimeUnit.SECONDS.toNanos(second) - System.nanoTime());
            answer = app.ask("time", plant).split("\t", -1);
            leadsFrom = since(leadsFrom, Set.of(answer[0].split(" ", -1)).equals(planted), second);
            advisedFrom = since(advisedFrom, !answer[2].isEmpty(), second);
        }
        double[] shares = Stream.of(answer[1].split(" ", -1))
                .mapToDouble(Double::parseDouble)
                .toArray();
        String beside = IntStream.range(0, plant.kinds.size())
                .mapToObj(i -> Math.round(100 * shares[2 * i]) + "% (" + Math.round(100 * shares[2 * i + 1]) + "%)")
                .collect(Collectors.joining(", "));
        Figures.row(plant.title + ", " + threads.title(), leadsFrom, advisedFrom, beside, answer[2]);
    }

    /** Returns the second from which something has held without a break. */
    private static String since(String before, boolean holds, int second) {
        return !holds ? "never" : before.equals("never") ? second + " s" : before;
    }
}
