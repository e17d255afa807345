package io.github.rpcresources.benchmarks.streams;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Watches a pair's JIT compilers while it warms up. While they are busy, they take most of the cores. */
final class Warmth {
    private static final int QUIET_ROUNDS = 5;
    private static final double MAX_SECONDS = 15;

    /** A shorter round is only finding its size. */
    private static final double FULL_ROUND_SECONDS = 0.15;

    private final Pair pair;
    private final List<Mark> marks = new ArrayList<>();
    private double seconds;

    /** Totals at the end of a full round. They include what was compiled during the other contenders' turns. */
    private record Mark(double seconds, double compilingSeconds) {}

    Warmth(Pair pair) {
        this.pair = pair;
    }

    void addRound(double roundSeconds) throws IOException {
        seconds += roundSeconds;
        if (roundSeconds > FULL_ROUND_SECONDS) {
            marks.add(new Mark(seconds, pair.compilingSeconds()));
        }
    }

    /** Says whether the compilers have been nearly idle over the last few rounds, or have had all their time. */
    boolean isWarm() {
        if (seconds >= MAX_SECONDS) {
            return true;
        }
        if (marks.size() <= QUIET_ROUNDS) {
            return false;
        }
        Mark from = marks.get(marks.size() - 1 - QUIET_ROUNDS);
        Mark to = marks.get(marks.size() - 1);
        return to.compilingSeconds - from.compilingSeconds < (to.seconds - from.seconds) / 4;
    }
}
