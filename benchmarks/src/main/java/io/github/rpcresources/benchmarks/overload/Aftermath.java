package io.github.rpcresources.benchmarks.overload;

import io.github.rpcresources.benchmarks.proto.Job;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.stream.DoubleStream;

/** Calm traffic that follows a flood on CPU without a pause. Stock is left out: its backlog would outlast the row. */
final class Aftermath {
    static final String TITLE = "After a flood";
    static final Job JOB = Request.cpu(2);

    private static final int FLOOD_TIMES = 3;
    private static final double FLOOD_END = 3;
    private static final double SETTLED = 5;
    private static final double END = 8;
    private static final double SLICE_SECONDS = 0.25;

    private Aftermath() {}

    static void compare(Field field, double capacity) throws IOException, InterruptedException, ExecutionException {
        Flood flood = UnaryFlood.flood(FLOOD_TIMES, JOB, capacity);
        Schedule schedule = flood.schedule(flood.calmPerSecond(), END)
                .poisson(flood.floodPerSecond() - flood.calmPerSecond(), 0, FLOOD_END, flood.low());
        field.restart(Setup.PRIORITIES);
        Results results = new Results(TITLE);
        for (Server server : field.limited(0)) {
            results.add(server.contender, server.measure(schedule));
        }
        results.median("Back to normal within, s", Aftermath::recoverySeconds).print();
        results.median(
                        "Then refused at 60% of capacity, %",
                        all -> 100 - settled(all).percentServed())
                .print();
    }

    /** Normal means a slice in which no call fails, and the median is within twice its settled value. */
    private static double recoverySeconds(Outcomes all) {
        double normalMillis = settled(all).latencyMillis(50);
        return DoubleStream.iterate(FLOOD_END + SLICE_SECONDS, to -> to <= END, to -> to + SLICE_SECONDS)
                .filter(to -> {
                    Outcomes slice = all.dueBetween(to - SLICE_SECONDS, to);
                    return slice.failed() == 0 && slice.latencyMillis(50) <= 2 * normalMillis;
                })
                .map(to -> to - FLOOD_END)
                .findFirst()
                .orElse(Double.POSITIVE_INFINITY);
    }

    private static Outcomes settled(Outcomes all) {
        return all.dueBetween(SETTLED, END);
    }
}
