package io.github.rpcresources.benchmarks.overload;

import io.github.rpcresources.benchmarks.proto.Job;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** How many calls a second the stock server can serve: its best goodput in closed loops, measured once for each job. */
final class Capacities {
    private final Server stock;
    private final int loops;
    private final Map<Job, Double> known = new HashMap<>();

    Capacities(Server stock, int loops) {
        this.stock = stock;
        this.loops = loops;
    }

    double of(Job job) throws IOException {
        Double best = known.get(job);
        if (best == null) {
            best = 0.0;
            for (int loop = 0; loop < loops; loop++) {
                best = Math.max(best, stock.closedLoop(Request.of(Route.LOW, job), loop % 2 == 0 ? 16 : 8, 1));
            }
            known.put(job, best);
        }
        return best;
    }
}
