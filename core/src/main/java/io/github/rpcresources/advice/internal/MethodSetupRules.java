package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.internal.CpuSettings;
import io.github.rpcresources.policy.internal.MethodMatch;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.settings.OperationRule;
import io.github.rpcresources.spi.settings.Settings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Finds the settings for methods that do nothing. */
public final class MethodSetupRules {
    private MethodSetupRules() {}

    /** {@code propagating} is whether outgoing calls carry priorities, which gives those a use with no limit here. */
    public static List<Advice> advise(Facts facts, Wired.Methods methods, boolean propagating) {
        boolean isClientOnly = methods.served().isEmpty() && !methods.called().isEmpty();
        if (!methods.started() && !isClientOnly) {
            return List.of(); // With nothing to compare with, no match can be called wrong.
        }
        Settings settings = facts.settings();
        List<OperationRule<MethodMatch>> rules = MethodMatch.rulesOf(settings).all();
        Set<String> known = new TreeSet<>(methods.served());
        known.addAll(methods.called());
        List<Advice> advice = new ArrayList<>();
        for (OperationRule<MethodMatch> rule : rules) {
            if (known.stream().noneMatch(rule.match()::matches)) {
                advice.add(unmatched(rule.match(), known));
            }
        }
        if (isClientOnly) {
            return advice;
        }
        boolean unlimited = !settings.limitsSlots() && !settings.methods().hasLimit();
        if (unlimited && !propagating && rules.stream().anyMatch(rule -> rule.priority() != null)) {
            advice.add(needsALimit(
                    "rpc-resources.slots.limit",
                    "Methods have priorities, but with no slot limit no call waits, so they do nothing."));
        }
        if (unlimited && PoolSettings.of(settings).paceStreams()) {
            advice.add(needsALimit(
                    "rpc-resources.slots.pace-streams",
                    "Streams are to be paced, but with no slot limit no message waits, so that does nothing."));
        }
        if (!CpuSettings.of(settings).enabled() && rules.stream().anyMatch(rule -> rule.maxCpu() != null)) {
            advice.add(new Advice(
                    "rpc-resources.cpu.enabled",
                    "Methods have a max-cpu, but their CPU is not measured, so it does nothing.",
                    "Set rpc-resources.cpu.enabled to true, or use a timeout.",
                    Map.of()));
        }
        return advice;
    }

    private static Advice needsALimit(String subject, String finding) {
        return new Advice(
                subject,
                finding,
                "Set rpc-resources.slots.limit to adaptive, or to a number.",
                Map.of("slots.limit", "adaptive"));
    }

    private static Advice unmatched(MethodMatch match, Set<String> known) {
        return new Advice(
                match.toString(),
                "The match " + match + " fits no served method.",
                nearest(match, known)
                                .map(name -> "The nearest name is " + name + ". ")
                                .orElse("")
                        + "Correct it under rpc-resources.methods, unless it is meant for a client call.",
                Map.of());
    }

    private static Optional<String> nearest(MethodMatch match, Collection<String> methods) {
        String wanted = match.toString().toLowerCase(Locale.ROOT);
        return methods.stream()
                .map(name -> match.isExact() ? name : name.substring(0, name.lastIndexOf('/') + 1) + "*")
                .distinct()
                .map(name -> Map.entry(name, editDistance(wanted, name.toLowerCase(Locale.ROOT))))
                .min(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey);
    }

    private static int editDistance(String a, String b) {
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replaced = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
