package io.github.rpcresources.benchmarks.overload;

import io.github.rpcresources.benchmarks.harness.Figures;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;

/** One row's rounds for each contender, and the lines that set a figure beside its target. */
final class Results {
    private final String title;
    private final Map<Contender, List<Outcomes>> rounds = new EnumMap<>(Contender.class);

    Results(String title) {
        this.title = title;
    }

    static void printHeader(String work) {
        Figures.header(work, "Figure", "Stock", "Netflix", "Ours", "Target", "Met");
    }

    void add(Contender contender, Outcomes round) {
        roundsOf(contender).add(round);
    }

    /** Takes the figure over all rounds together, so that one bad round cannot hide. */
    Line pooled(String name, ToDoubleFunction<Outcomes> figure) {
        return new Line(name, contender -> figure.applyAsDouble(Outcomes.pooled(roundsOf(contender))));
    }

    Line median(String name, ToDoubleFunction<Outcomes> figure) {
        return new Line(
                name,
                contender -> Figures.median(
                        roundsOf(contender).stream().map(figure::applyAsDouble).toList()));
    }

    private List<Outcomes> roundsOf(Contender contender) {
        return rounds.computeIfAbsent(contender, unused -> new ArrayList<>());
    }

    /** One figure of every contender. */
    final class Line {
        private final String name;
        private final ToDoubleFunction<Contender> figure;

        private Line(String name, ToDoubleFunction<Contender> figure) {
            this.name = name;
            this.figure = figure;
        }

        void print() {
            print(Line::rounded, "", "");
        }

        void printAtLeast(double target) {
            print(Line::precise, "At least " + precise(target), verdict(ours() >= target));
        }

        void printAtMost(double target) {
            print(Line::precise, "At most " + precise(target), verdict(ours() <= target));
        }

        void printAtMostNetflix() {
            print(Line::rounded, "At most Netflix's", verdict(ours() <= netflix()));
        }

        void printAtLeastNetflix(double times) {
            print(
                    Line::rounded,
                    "At least " + times + "x Netflix's",
                    verdict(ours() >= times * netflix()) + ": " + rounded(ours() / netflix()) + "x");
        }

        private void print(DoubleFunction<String> format, String target, String met) {
            String stock =
                    rounds.containsKey(Contender.STOCK) ? format.apply(figure.applyAsDouble(Contender.STOCK)) : "";
            Figures.row(title, name, stock, format.apply(netflix()), format.apply(ours()), target, met);
        }

        private double ours() {
            return figure.applyAsDouble(Contender.OURS);
        }

        private double netflix() {
            return figure.applyAsDouble(Contender.NETFLIX);
        }

        private static String verdict(boolean met) {
            return met ? "Yes" : "NO";
        }

        private static String rounded(double number) {
            return Double.isFinite(number) ? Figures.format(number) : "-";
        }

        private static String precise(double number) {
            return String.format(Locale.ROOT, "%.2f", number).replaceFirst("\\.00$|0$", "");
        }
    }
}
