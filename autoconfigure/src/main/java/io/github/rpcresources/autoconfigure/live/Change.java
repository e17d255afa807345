package io.github.rpcresources.autoconfigure.live;

import io.github.rpcresources.autoconfigure.internal.PropertyNames;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.spi.settings.ValueType;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** The overrides that were made together. */
final class Change {
    static final int MAX_KEYS = 500;

    private static final Duration LONGEST_TTL = Duration.ofDays(7);
    private static final Pattern PREFIX = Pattern.compile("(?i)^rpc[-_]?resources\\.");

    final Map<ConfigurationPropertyName, String> values = new LinkedHashMap<>();

    /** The same values, as they are shown. */
    final Map<ConfigurationPropertyName, SettingOverride> overrides = new LinkedHashMap<>();

    /** Set once the change is in force. */
    @Nullable
    Future<?> expiry;

    /** Throws {@link IllegalArgumentException} for what is malformed, whatever the properties are. */
    Change(
            Map<String, String> settings,
            Duration ttl,
            @Nullable String by,
            Function<ConfigurationPropertyName, @Nullable String> configured) {
        if (ttl.compareTo(Duration.ofMillis(1)) < 0 || ttl.compareTo(LONGEST_TTL) > 0) {
            throw new IllegalArgumentException(
                    "ttl must be from 1ms to 7d, such as 10m, but was " + ValueType.TIME.format(ttl));
        }
        if (settings.isEmpty()) {
            throw new IllegalArgumentException("There is nothing to override. Give at least one key and its value");
        }
        if (settings.size() > MAX_KEYS) {
            throw new IllegalArgumentException(
                    "At most " + MAX_KEYS + " overrides can be in force, but " + settings.size() + " were given");
        }
        settings.forEach((key, value) -> {
            if (values.put(nameOf(key), printable("The value of " + key.strip(), value)) != null) {
                throw new IllegalArgumentException(nameOf(key) + " is given twice, in different spellings");
            }
        });
        Instant expiresAt = Instant.now().plus(ttl).truncatedTo(ChronoUnit.MILLIS);
        String who = by == null ? null : Names.clean(by);
        values.forEach((name, value) -> overrides.put(
                name, new SettingOverride(PropertyNames.keyOf(name), value, configured.apply(name), expiresAt, who)));
    }

    static ConfigurationPropertyName nameOf(String key) {
        ConfigurationPropertyName name =
                PropertyNames.nameOf(PREFIX.matcher(printable("A key", key)).replaceFirst(""));
        if (name.getNumberOfElements() < 2) {
            throw new IllegalArgumentException(
                    "A key must name a property, such as slots.limit, but was '" + key.strip() + "'");
        }
        return name;
    }

    private static String printable(String what, String text) {
        String stripped = text.strip();
        if (!Names.clean(stripped).equals(stripped)) {
            throw new IllegalArgumentException(what + " must be at most " + Names.MAX_LENGTH
                    + " printable characters, but was '" + Names.clean(stripped) + "'");
        }
        return stripped;
    }

    /** Returns the values that apply, given changes from the oldest to the newest. */
    static Map<ConfigurationPropertyName, String> valuesOf(List<Change> changes) {
        Map<ConfigurationPropertyName, String> all = new LinkedHashMap<>();
        changes.forEach(change -> all.putAll(change.values));
        return all;
    }

    boolean supersedes(Change earlier) {
        return values.keySet().containsAll(earlier.values.keySet());
    }

    @Override
    public String toString() {
        return values.entrySet().stream()
                .map(entry -> PropertyNames.keyOf(entry.getKey()) + "=" + entry.getValue())
                .collect(Collectors.joining(", "));
    }
}
