package io.github.rpcresources.advice.internal;

import io.github.rpcresources.policy.internal.Labels;
import io.github.rpcresources.policy.internal.MethodMatch;
import io.github.rpcresources.spi.settings.Settings;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Finds the keys of a method's entry, which hang on a label that only the app's configuration knows.
 *
 * @param byMatch the label of each entry in force
 */
record EntryLabels(Map<MethodMatch, String> byMatch) {
    static EntryLabels of(Settings settings) {
        return new EntryLabels(MethodMatch.rulesOf(settings).labels());
    }

    /** Returns the key of one setting of the entry for a match. If there is no such entry, the label is a new one. */
    String keyOf(MethodMatch match, String setting) {
        String label = byMatch.get(match);
        if (label == null) {
            String service = match.service().substring(match.service().lastIndexOf('.') + 1);
            label = Labels.free(
                    Labels.plain(service) + (match.isExact() ? "-" + Labels.plain(match.method()) : ""),
                    byMatch.values());
        }
        return "methods." + label + "." + setting;
    }

    Map<String, String> entry(MethodMatch match, String setting, Object value) {
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put(keyOf(match, "match"), match.toString());
        settings.put(keyOf(match, setting), value.toString());
        return settings;
    }

    /** Returns nothing for a name that no match can select, such as {@code other}. */
    Map<String, String> entry(String method, String setting, Object value) {
        try {
            return entry(MethodMatch.parse(method), setting, value);
        } catch (IllegalArgumentException noMatch) {
            return Map.of();
        }
    }
}
