package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.internal.CpuSettings;
import io.github.rpcresources.policy.internal.CallerRule;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.StarterKeys;
import io.github.rpcresources.spi.settings.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the settings for callers that do nothing. */
public final class CallerSetupRules {
    private CallerSetupRules() {}

    public static List<Advice> advise(Facts facts, Wired.Callers wired) {
        Settings settings = facts.settings();
        List<Advice> advice = new ArrayList<>(aboutShares(settings, wired));
        CpuSettings cpu = CpuSettings.of(settings);
        if (cpu.callerHeader() == null && !wired.anyResolver()) {
            advice.addAll(
                    thatNeedNames(settings).map(CallerSetupRules::lacksNames).toList());
        }
        if (!cpu.enabled() && CallerRule.allOf(settings).stream().anyMatch(CallerRule::limitsCpu)) {
            advice.add(new Advice(
                    "rpc-resources.callers",
                    "A caller has a cpu-limit, but CPU is not measured, so that limit does nothing.",
                    "Set rpc-resources.cpu.enabled to true.",
                    Map.of()));
        }
        return advice;
    }

    private static Stream<String> thatNeedNames(Settings settings) {
        Values values = settings.general();
        return Stream.of(
                        settings.capsCallers() ? CallerRule.SECTION.name() : null,
                        values.get(StarterKeys.METERED_CALLERS) > 0 ? StarterKeys.METERED_CALLERS.name() : null,
                        values.given(StarterKeys.PROPAGATE_CALLER) != null ? StarterKeys.PROPAGATE_CALLER.name() : null)
                .filter(Objects::nonNull)
                .map(key -> Settings.PREFIX + "." + key);
    }

    private static Advice lacksNames(String key) {
        return new Advice(
                key,
                key + " has no effect, since nothing names callers.",
                "Add a CallerResolver, or an HttpCallerResolver for HTTP, or set rpc-resources.cpu.caller-header.",
                Map.of());
    }

    private static List<Advice> aboutShares(Settings settings, Wired.Callers wired) {
        if (!PoolSettings.of(settings).fairShare()) {
            boolean weighted = CallerRule.allOf(settings).stream()
                    .anyMatch(caller -> caller.weight() != CallerRule.DEFAULT_WEIGHT);
            return weighted ? List.of(idleWeights()) : List.of();
        }
        List<Advice> advice = new ArrayList<>();
        if (!settings.limitsSlots() && !settings.methods().hasLimit() && !wired.routesHaveLimits()) {
            advice.add(fairSharesLack(
                    "with no slot limit no call waits, so they do nothing.",
                    "Set rpc-resources.slots.limit to adaptive, or to a number."));
        }
        if (CpuSettings.of(settings).callerHeader() == null) {
            unnamedCallers(wired.grpc(), wired.http()).ifPresent(advice::add);
        }
        return advice;
    }

    private static Advice idleWeights() {
        return new Advice(
                "rpc-resources.callers",
                "Callers have weights, but fair shares are off, so the weights do nothing.",
                "Set rpc-resources.slots.fair-share to true.",
                Map.of("slots.fair-share", "true"));
    }

    private static Optional<Advice> unnamedCallers(CallerNaming grpc, CallerNaming http) {
        String orHeader = ", or set rpc-resources.cpu.caller-header.";
        if (grpc != CallerNaming.NAMED && http != CallerNaming.NAMED) {
            return Optional.of(fairSharesLack(
                    "nothing names callers, so they do nothing.",
                    "Add a CallerResolver, or an HttpCallerResolver for HTTP" + orHeader));
        }
        if (grpc == CallerNaming.UNNAMED) {
            return Optional.of(fairSharesLack(
                    "nothing names the callers of RPCs, so they all have one share.",
                    "Add a CallerResolver" + orHeader));
        }
        if (http == CallerNaming.UNNAMED) {
            return Optional.of(fairSharesLack(
                    "nothing names the callers of HTTP requests, so they all have one share.",
                    "Add an HttpCallerResolver" + orHeader));
        }
        return Optional.empty();
    }

    private static Advice fairSharesLack(String lack, String suggestion) {
        return new Advice("rpc-resources.slots.fair-share", "Fair shares are on, but " + lack, suggestion, Map.of());
    }
}
