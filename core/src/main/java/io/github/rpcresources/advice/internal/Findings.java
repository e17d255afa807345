package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Puts the rules' findings into the form in which they are read: worst first, and one entry for each thing to do. */
public final class Findings {
    /** The subjects past these are only listed. */
    private static final int MAX_TOLD = 3;

    private record Cure(String suggestion, Map<String, String> settings) {}

    private Findings() {}

    /** Findings of one level keep the order of their rules. */
    public static List<Advice> worstFirst(List<Advice> found) {
        return found.stream().sorted(Comparator.comparing(Advice::level)).toList();
    }

    /** Joins the findings that have the same cure, in the place of the first. */
    public static List<Advice> joinedByCure(List<Advice> found) {
        Map<Cure, List<Advice>> byCure = new LinkedHashMap<>();
        for (Advice advice : found) {
            byCure.computeIfAbsent(new Cure(advice.suggestion(), advice.settings()), first -> new ArrayList<>())
                    .add(advice);
        }
        return byCure.values().stream().map(Findings::join).toList();
    }

    private static Advice join(List<Advice> alike) {
        Advice first = alike.get(0);
        Map<String, String> bySubject = new LinkedHashMap<>();
        alike.forEach(advice -> bySubject.merge(advice.subject(), advice.finding(), (told, more) -> told + " " + more));
        List<String> others = bySubject.keySet().stream().skip(1).toList();
        var finding = new StringBuilder().append(bySubject.get(first.subject()));
        others.stream()
                .limit(MAX_TOLD - 1)
                .forEach(other -> finding.append(" Also " + other + ": " + bySubject.get(other)));
        if (bySubject.size() > MAX_TOLD) {
            finding.append(" And ").append(bySubject.size() - MAX_TOLD).append(" more like these.");
        }
        return new Advice(
                first.subject(), finding.toString(), first.suggestion(), first.settings(), first.level(), others);
    }
}
