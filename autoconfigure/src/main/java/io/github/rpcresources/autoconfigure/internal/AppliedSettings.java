package io.github.rpcresources.autoconfigure.internal;

import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.OperationRule;
import io.github.rpcresources.spi.settings.OperationRules;
import io.github.rpcresources.spi.settings.Section;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.StarterKeys;
import io.github.rpcresources.spi.settings.Values;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Works out which settings apply to one method or route, and which entry each comes from. */
public final class AppliedSettings {
    private static final String NONE = "none";

    private static final List<Key<?>> OF_THE_POOL = Stream.of(
                    "slots.limit", "slots.enforce", "slots.queue-capacity", "slots.max-wait", "slots.fair-share")
            .<Key<?>>map(Settings::key)
            .toList();

    private final PropertiesInForce properties;

    public AppliedSettings(PropertiesInForce properties) {
        this.properties = properties;
    }

    /** Returns nothing if the settings in force were not made from the properties. */
    public List<AppliedSetting> ofMethod(String method) {
        return applied(OperationRule.METHODS, properties.get().rulesFor(method));
    }

    /** Takes a route's name, such as {@code GET /orders/{id}}. An entry for only some of its paths is left out. */
    public List<AppliedSetting> ofRoute(String route) {
        int space = route.indexOf(' ');
        if (space < 0 || !properties.get().general().get(StarterKeys.HTTP_ADMISSION)) {
            return List.of(general(StarterKeys.HTTP_ADMISSION));
        }
        return applied(
                OperationRule.ROUTES,
                RouteMatch.rulesOf(properties.get())
                        .matching(match -> match.covers(route.substring(0, space), route.substring(space + 1))));
    }

    private List<AppliedSetting> applied(Section section, OperationRules<?> rules) {
        if (!properties.engineFollows()) {
            return List.of();
        }
        Stream<AppliedSetting> own = section.keys().stream()
                .filter(key -> !key.shortName().equals("match"))
                .map(key -> rules.all().stream()
                        .flatMap(rule -> rule.entry().written(key).stream())
                        .map(given -> new AppliedSetting(key.shortName(), given.text(), given.name(), given.source()))
                        .findFirst()
                        .orElseGet(() -> inNoEntry(key, rules)));
        return Stream.concat(own, OF_THE_POOL.stream().map(this::general)).toList();
    }

    private AppliedSetting inNoEntry(Key<?> key, OperationRules<?> rules) {
        if (key.equals(OperationRule.BATCHING)) {
            return general(Settings.key("batching.enabled"));
        }
        String value = requireNonNullElse(key.defaultText(), NONE);
        if (key.equals(OperationRule.ON_CANCEL)) {
            boolean hasBudget = rules.all().stream().anyMatch(rule -> rule.timeout() != null || rule.maxCpu() != null);
            value = hasBudget
                    ? "unset: the handler stops at a checkpoint, and its tasks finish"
                    : "unset: work goes on, unless an operator cancels the call";
        }
        return new AppliedSetting(key.shortName(), value, null, AppliedSetting.DEFAULT);
    }

    private AppliedSetting general(Key<?> key) {
        Optional<Values.Written> given = properties.get().general().written(key);
        return new AppliedSetting(
                key.name(),
                given.map(Values.Written::text).orElse(requireNonNullElse(key.defaultText(), NONE)),
                key.name(),
                given.map(Values.Written::source).orElse(AppliedSetting.DEFAULT));
    }
}
