package io.github.rpcresources.benchmarks.measuring;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The totals of {@link KnownCosts}, with each method's true and billed cost, and their form on the way between
 * processes.
 */
record Report(double processSeconds, double unattributedSeconds, List<Double> truth, List<Double> billed) {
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

    private static Report of(List<Double> numbers) {
        int middle = 1 + numbers.size() / 2;
        return new Report(
                numbers.get(0), numbers.get(1), numbers.subList(2, middle), numbers.subList(middle, numbers.size()));
    }

    private List<Double> numbers() {
        return Stream.of(List.of(processSeconds, unattributedSeconds), truth, billed)
                .flatMap(List::stream)
                .toList();
    }
}
