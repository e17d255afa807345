package io.github.rpcresources.autoconfigure.internal;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Works out which settings apply to one method or route, and which entry each comes from. */
public final class AppliedSettings {
    private static final List<String> OF_THE_POOL =
            List.of("slots.limit", "slots.enforce", "slots.queue-capacity", "slots.max-wait", "slots.fair-share");

    private final PropertiesInForce properties;

    public AppliedSettings(PropertiesInForce properties) {
        this.properties = properties;
    }

    /** Returns nothing if the settings in force were not made from the properties. */
    public List<AppliedSetting> ofMethod(String method) {
        List<String> entries = properties.methodLabels().entrySet().stream()
                .filter(entry -> entry.getKey().matches(method))
                .sorted(Comparator.comparing(entry -> !entry.getKey().isExact()))
                .map(entry -> "methods." + entry.getValue())
                .toList();
        AppliedSetting timeout = first(entries, "timeout", "none");
        AppliedSetting maxCpu = first(entries, "max-cpu", "none");
        return withThePools(
                first(entries, "priority", "normal"),
                first(entries, "limit", "none"),
                first(entries, "slot", "auto"),
                timeout,
                maxCpu,
                first(
                        entries,
                        "on-cancel",
                        timeout.key() == null && maxCpu.key() == null ? "continue" : "checkpoint, but tasks finish"),
                find(entries, "batching").orElseGet(() -> general("batching.enabled")));
    }

    /** Takes a route's name, such as {@code GET /orders/{id}}. An entry for only some of its paths is left out. */
    public List<AppliedSetting> ofRoute(String route) {
        int space = route.indexOf(' ');
        if (space < 0 || !properties.get().http().admission()) {
            return List.of(general("http.admission"));
        }
        List<String> entries = properties.routeLabels().entrySet().stream()
                .filter(entry -> entry.getKey().covers(route.substring(0, space), route.substring(space + 1)))
                .map(entry -> "routes." + entry.getValue())
                .toList();
        return withThePools(
                first(entries, "priority", "normal"), first(entries, "limit", "none"), first(entries, "slot", "auto"));
    }

    private List<AppliedSetting> withThePools(AppliedSetting... own) {
        return properties.engineFollows()
                ? Stream.concat(Stream.of(own), OF_THE_POOL.stream().map(this::general))
                        .toList()
                : List.of();
    }

    private AppliedSetting general(String key) {
        AppliedSetting found = properties.find(key).orElseThrow();
        return new AppliedSetting(key, found.value(), key, found.source());
    }

    private AppliedSetting first(List<String> entries, String name, String byDefault) {
        return find(entries, name).orElse(new AppliedSetting(name, byDefault, null, AppliedSetting.DEFAULT));
    }

    private Optional<AppliedSetting> find(List<String> entries, String name) {
        return entries.stream()
                .flatMap(entry -> properties.find(entry + "." + name).stream())
                .findFirst();
    }
}
