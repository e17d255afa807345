package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.policy.internal.CallerRule;
import io.github.rpcresources.policy.internal.MethodMatch;
import io.github.rpcresources.policy.internal.MethodRule;
import io.github.rpcresources.policy.internal.MethodRules;
import io.github.rpcresources.slots.internal.PoolSettings;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds settings that do nothing. */
public final class SettingsRules {
    private SettingsRules() {}

    /** Returns one finding for each rule that fits none of the known methods. */
    public static List<Advice> unmatched(MethodRules rules, Collection<String> knownMethods) {
        return rules.all().stream()
                .map(MethodRule::match)
                .filter(match -> knownMethods.stream().noneMatch(match::matches))
                .map(match -> new Advice(
                        match.toString(),
                        "The match " + match + " fits no served method.",
                        nearest(match, knownMethods)
                                        .map(name -> "The nearest name is " + name + ". ")
                                        .orElse("")
                                + "Correct it under rpc-resources.methods, unless it is meant for a client call."))
                .toList();
    }

    /** Returns a finding if priorities are set although no call can ever wait. */
    public static Optional<Advice> idlePriorities(MethodRules rules, boolean serverIsLimited) {
        boolean prioritised = rules.all().stream().anyMatch(rule -> rule.priority() != null);
        return prioritised && !hasALimit(rules, serverIsLimited)
                ? Optional.of(new Advice(
                        "rpc-resources.slots.limit",
                        "Methods have priorities, but with no slot limit no call waits, so they do nothing.",
                        "Set rpc-resources.slots.limit to adaptive, or to a number.",
                        Map.of("slots.limit", "adaptive")))
                : Optional.empty();
    }

    /** Returns a finding if methods have CPU budgets, given that the ledger is off. */
    public static Optional<Advice> unmeasuredBudgets(MethodRules rules) {
        return rules.all().stream().anyMatch(rule -> rule.maxCpu() != null)
                ? Optional.of(new Advice(
                        "rpc-resources.cpu.enabled",
                        "Methods have a max-cpu, but their CPU is not measured, so it does nothing.",
                        "Set rpc-resources.cpu.enabled to true, or use a timeout."))
                : Optional.empty();
    }

    /** Returns a finding if streams are to be paced although a slot is always free. */
    public static Optional<Advice> idlePacing(MethodRules rules, PoolSettings server) {
        return server.paceStreams() && !hasALimit(rules, server.limited())
                ? Optional.of(new Advice(
                        "rpc-resources.slots.pace-streams",
                        "Streams are to be paced, but with no slot limit no message waits, so that does nothing.",
                        "Set rpc-resources.slots.limit to adaptive, or to a number.",
                        Map.of("slots.limit", "adaptive")))
                : Optional.empty();
    }

    /** Returns a finding if nothing has a limit, given that fair shares are on. */
    public static Optional<Advice> idleFairShare(MethodRules rules, boolean isLimited) {
        return hasALimit(rules, isLimited)
                ? Optional.empty()
                : fairShareAdvice(
                        "with no slot limit no call waits, so they do nothing.",
                        "Set rpc-resources.slots.limit to adaptive, or to a number.");
    }

    /** Returns a finding if some calls have no caller's name, given that fair shares are on and no header is set. */
    public static Optional<Advice> unnamedCallers(CallerNaming grpc, CallerNaming http) {
        String orHeader = ", or set rpc-resources.cpu.caller-header.";
        if (grpc != CallerNaming.NAMED && http != CallerNaming.NAMED) {
            return fairShareAdvice(
                    "nothing names callers, so they do nothing.",
                    "Add a CallerResolver, or an HttpCallerResolver for HTTP" + orHeader);
        }
        if (grpc == CallerNaming.UNNAMED) {
            return fairShareAdvice(
                    "nothing names the callers of RPCs, so they all have one share.",
                    "Add a CallerResolver" + orHeader);
        }
        if (http == CallerNaming.UNNAMED) {
            return fairShareAdvice(
                    "nothing names the callers of HTTP requests, so they all have one share.",
                    "Add an HttpCallerResolver" + orHeader);
        }
        return Optional.empty();
    }

    private static Optional<Advice> fairShareAdvice(String lack, String suggestion) {
        return Optional.of(new Advice("rpc-resources.slots.fair-share", "Fair shares are on, but " + lack, suggestion));
    }

    /** Returns a finding if callers have weights, given that fair shares are off. */
    public static Optional<Advice> idleWeights(List<CallerRule> callers) {
        return callers.stream().anyMatch(caller -> caller.weight() != CallerRule.DEFAULT_WEIGHT)
                ? Optional.of(new Advice(
                        "rpc-resources.callers",
                        "Callers have weights, but fair shares are off, so the weights do nothing.",
                        "Set rpc-resources.slots.fair-share to true.",
                        Map.of("slots.fair-share", "true")))
                : Optional.empty();
    }

    public static Advice channelsLeftOut() {
        return new Advice(
                "rpc-resources.batching.enabled",
                "Batching was switched on after channels had been built, so their calls are not batched.",
                "To batch those too, restart with batching on.");
    }

    private static boolean hasALimit(MethodRules rules, boolean serverIsLimited) {
        return serverIsLimited || rules.hasLimit();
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
