package io.github.rpcresources.benchmarks.measuring;

import io.github.rpcresources.benchmarks.harness.Figures;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The totals of a server, with each owner's true and billed cost, and their form on the way between
 * processes.
 */
record Report(double processSeconds, double unexplainedSeconds, List<Double> truth, List<Double> billed) {
    static Report parse(String line) {
        return of(Stream.of(line.split(" ", -1)).map(Double::valueOf).toList());
    }

    String print() {
        return numbers().stream().map(String::valueOf).collect(Collectors.joining(" "));
    }

    Report since(Report earlier) {
        List<Double> now = numbers();
        List<Double> before = earlier.numbers();
        return of(IntStream.range(0, now.size())
                .mapToObj(i -> now.get(i) - before.get(i))
                .toList());
    }

    /** Prints each owner's true and billed share. */
    void printShares(String title, List<String> names) {
        double allTrue = truth.stream().reduce(0.0, Double::sum);
        double allBilled = billed.stream().reduce(0.0, Double::sum);
        Figures.header(title, "True share, %", "Charged share, %", "Off by, points");
        for (int i = 0; i < names.size(); i++) {
            double trueShare = truth.get(i) / allTrue * 100;
            double billedShare = billed.get(i) / allBilled * 100;
            Figures.row(names.get(i), trueShare, billedShare, Math.abs(billedShare - trueShare));
        }
    }

    double unexplainedPercent() {
        return unexplainedSeconds / processSeconds * 100;
    }

    private static Report of(List<Double> numbers) {
        int middle = 1 + numbers.size() / 2;
        return new Report(
                numbers.get(0), numbers.get(1), numbers.subList(2, middle), numbers.subList(middle, numbers.size()));
    }

    private List<Double> numbers() {
        return Stream.of(List.of(processSeconds, unexplainedSeconds), truth, billed)
                .flatMap(List::stream)
                .toList();
    }
}
