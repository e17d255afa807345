package io.github.rpcresources.benchmarks.overload;

import io.github.rpcresources.benchmarks.harness.Figures;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.function.Predicate;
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

    static String verdict(boolean met) {
        return met ? "Yes" : "NO";
    }

    void add(Contender contender, Outcomes round) {
        rounds.computeIfAbsent(contender, unused -> new ArrayList<>()).add(round);
    }

    /** Fails the run unless every round of every contender is as the row means it to be. */
    void check(Predicate<Outcomes> expected, String otherwise) {
        rounds.forEach((contender, all) ->
                Figures.check(all.stream().allMatch(expected), title + ", " + contender.title + ": " + otherwise));
    }

    /** Takes the figure over all rounds together, so that one bad round cannot hide. */
    Line pooled(String name, ToDoubleFunction<Outcomes> figure) {
        return new Line(name, ofRounds(all -> figure.applyAsDouble(Outcomes.pooled(all))));
    }

    Line median(String name, ToDoubleFunction<Outcomes> figure) {
        return new Line(
                name,
                ofRounds(all ->
                        Figures.median(all.stream().map(figure::applyAsDouble).toList())));
    }

    /** A contender that sat the row out has no figure. */
    private ToDoubleFunction<Contender> ofRounds(ToDoubleFunction<List<Outcomes>> figure) {
        return contender -> {
            List<Outcomes> all = rounds.get(contender);
            return all == null ? Double.NaN : figure.applyAsDouble(all);
        };
    }

    /** One figure of every contender. */
    final class Line {
        private final String name;
        private final ToDoubleFunction<Contender> figure;

        private Line(String name, ToDoubleFunction<Contender> figure) {
            this.name = name;
            this.figure = figure;
        }

        Line dividedBy(Line other, String ratioName) {
            return new Line(
                    ratioName, contender -> figure.applyAsDouble(contender) / other.figure.applyAsDouble(contender));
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

        void printWithin(double margin, double target) {
            print(
                    Line::rounded,
                    precise(target - margin) + " to " + precise(target + margin),
                    verdict(Math.abs(ours() - target) <= margin));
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
            String stock = format.apply(figure.applyAsDouble(Contender.STOCK));
            Figures.row(title, name, stock, format.apply(netflix()), format.apply(ours()), target, met);
        }

        private double ours() {
            return figure.applyAsDouble(Contender.OURS);
        }

        private double netflix() {
            return figure.applyAsDouble(Contender.NETFLIX);
        }

        private static String rounded(double number) {
            return Double.isFinite(number) ? Figures.format(number) : "-";
        }

        private static String precise(double number) {
            return Double.isFinite(number)
                    ? String.format(Locale.ROOT, "%.2f", number).replaceFirst("\\.00$|0$", "")
                    : "-";
        }
    }
}
