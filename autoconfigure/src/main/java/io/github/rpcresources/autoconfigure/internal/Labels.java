package io.github.rpcresources.autoconfigure.internal;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/**
 * Makes one map entry of each label, however the property sources spell it.
 *
 * <p>Boot gathers an entry's values across spellings, but then lists it once for each: {@code night-report} from a file
 * and {@code nightreport} from an environment variable are two equal entries.
 */
final class Labels {
    private Labels() {}

    /**
     * Takes entries from the most to the least overriding source. The spelling that stays is that of the least
     * overriding one, so that neither a profile nor the environment renames a task group's bean.
     */
    static <T> Map<String, T> merge(Map<String, T> entries) {
        Map<String, T> merged = new LinkedHashMap<>();
        entries.forEach((label, value) -> {
            merged.entrySet()
                    .removeIf(other -> plain(other.getKey()).equals(plain(label))
                            && other.getValue().equals(value));
            merged.put(label, value);
        });
        return Collections.unmodifiableMap(merged);
    }

    private static String plain(String label) {
        return label.toLowerCase(Locale.ROOT).replaceAll("[-_]", "");
    }
}
