package io.github.rpcresources.benchmarks.harness;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Medians, and rows of a Markdown table. */
public final class Figures {
    private Figures() {}

    public static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    /** Runs the contenders in turn, round after round, so that noise hits them alike. Returns each one's median. */
    public static Map<String, Double> interleavedMedians(int rounds, Map<String, Callable<Double>> contenders)
            throws Exception {
        Map<String, List<Double>> results = new LinkedHashMap<>();
        for (int round = 0; round < rounds; round++) {
            for (Map.Entry<String, Callable<Double>> contender : contenders.entrySet()) {
                results.computeIfAbsent(contender.getKey(), name -> new ArrayList<>())
                        .add(contender.getValue().call());
            }
        }
        Map<String, Double> medians = new LinkedHashMap<>();
        results.forEach((name, values) -> medians.put(name, median(values)));
        return medians;
    }

    public static void header(String... columns) {
        System.out.println();
        row((Object[]) columns);
        System.out.println("|---".repeat(columns.length) + "|");
    }

    public static void row(Object... cells) {
        System.out.println(Stream.of(cells)
                .map(cell -> cell instanceof Double number ? format(number) : cell.toString())
                .collect(Collectors.joining(" | ", "| ", " |")));
    }

    /** Three significant digits, which is more than the noise allows. */
    public static String format(double number) {
        return new BigDecimal(number).round(new MathContext(3)).toPlainString();
    }

    public static String times(double ratio) {
        return format(ratio) + "x";
    }

    public static void check(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalStateException(otherwise);
        }
    }
}
