package io.github.rpcresources.sample;

import io.github.rpcresources.executor.Tasks;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Compares names as a search box would. */
final class Spelling {
    private static final int RESULTS = 5;

    private Spelling() {}

    /** Returns the few names that are the fewest typos away from the query. */
    static List<String> nearest(String query, List<String> names) {
        return names.stream()
                .map(name -> Map.entry(name, distance(query, name)))
                .sorted(Map.Entry.comparingByValue())
                .limit(RESULTS)
                .map(Map.Entry::getKey)
                .toList();
    }

    static List<String> startingWith(String prefix, List<String> names) {
        return names.stream()
                .filter(name -> name.startsWith(prefix))
                .limit(RESULTS)
                .toList();
    }

    /** Levenshtein's distance, in one row. */
    private static int distance(String from, String to) {
        Tasks.checkpoint(); // Gives up if nobody waits for the answer.
        int[] row = new int[to.length() + 1];
        Arrays.setAll(row, column -> column);
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
