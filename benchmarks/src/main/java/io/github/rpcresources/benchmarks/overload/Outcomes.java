package io.github.rpcresources.benchmarks.overload;

import io.github.rpcresources.benchmarks.overload.Schedule.Arrival;
import java.util.List;
import java.util.function.Predicate;

/** What became of some requests. */
record Outcomes(List<Outcome> all) {

    /** The latency counts from when the request was due. */
    record Outcome(Arrival arrival, Ending ending, long latencyNanos) {
        boolean served() {
            return ending == Ending.ANSWERED
                    && latencyNanos <= arrival.request().deadline().toNanos();
        }
    }

    static Outcomes pooled(List<Outcomes> rounds) {
        return new Outcomes(rounds.stream().flatMap(round -> round.all.stream()).toList());
    }

    Outcomes critical() {
        return where(outcome -> outcome.arrival.request().route().isCritical());
    }

    Outcomes others() {
        return where(outcome -> !outcome.arrival.request().route().isCritical());
    }

    Outcomes from(String caller) {
        return where(outcome -> caller.equals(outcome.arrival.request().caller()));
    }

    /** Returns those that were answered within their deadlines. */
    Outcomes served() {
        return where(Outcome::served);
    }

    Outcomes ended(Ending ending) {
        return where(outcome -> outcome.ending == ending);
    }

    Outcomes dueBetween(double fromSeconds, double toSeconds) {
        return where(outcome ->
                outcome.arrival.dueNanos() >= fromSeconds * 1e9 && outcome.arrival.dueNanos() < toSeconds * 1e9);
    }

    int count() {
        return all.size();
    }

    /** Returns the time from the start until the last request was due. */
    double seconds() {
        return all.stream()
                        .mapToLong(outcome -> outcome.arrival.dueNanos())
                        .max()
                        .orElseThrow()
                / 1e9;
    }

    double goodput() {
        return served().count() / seconds();
    }

    /** Returns the CPU that the served requests' handlers took, which each spins off by its own thread's clock. */
    double servedCpuSeconds() {
        return served().all.stream()
                        .mapToLong(outcome -> outcome.arrival.request().job().getCpuMicros())
                        .sum()
                / 1e6;
    }

    int failed() {
        return count() - served().count();
    }

    double percentServed() {
        return 100.0 * served().count() / count();
    }

    /** Returns a percentile of the served requests' latencies, or infinity if none was served. */
    double latencyMillis(double percentile) {
        long[] sorted =
                served().all.stream().mapToLong(Outcome::latencyNanos).sorted().toArray();
        return sorted.length == 0
                ? Double.POSITIVE_INFINITY
                : sorted[(int) Math.ceil(sorted.length * percentile / 100) - 1] / 1e6;
    }

    private Outcomes where(Predicate<Outcome> wanted) {
        return new Outcomes(all.stream().filter(wanted).toList());
    }
}
