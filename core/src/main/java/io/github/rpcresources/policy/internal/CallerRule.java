package io.github.rpcresources.policy.internal;

import static io.github.rpcresources.spi.settings.ValueType.NUMBER;
import static io.github.rpcresources.spi.settings.ValueType.TEXT;
import static java.util.Objects.requireNonNull;

import io.github.rpcresources.policy.CallerOptions;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.Section;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.Values;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The settings of the caller of one name. */
public record CallerRule(String name, double weight) {
    public static final Section SECTION =
            Section.ofEntries("callers", "Settings for callers, keyed by a label of your choice");

    public static final Key<String> MATCH = SECTION.key("match", TEXT)
            .required("Each entry needs a match: the caller's name, such as acme")
            .checkedBy(CallerRule::nameIn)
            .live()
            .means("A caller's whole name, or `other` for callers that have none and for new ones");

    static final Key<Double> WEIGHT = SECTION.key("weight", NUMBER)
            .byDefault("1")
            .between("0.01", "1000", "4")
            .live()
            .means("The caller's [fair share](callers.md#weights), relative to other callers' weights");

    public static final double DEFAULT_WEIGHT = requireNonNull(WEIGHT.defaultValue());

    /** Throws {@link InvalidSettingException} if a match is missing or repeated. */
    public static List<CallerRule> allOf(Settings settings) {
        List<Values> entries = settings.entries(SECTION);
        Map<String, Values> seen = new HashMap<>();
        entries.forEach(entry -> entry.claim(MATCH, entry.get(MATCH), seen));
        return entries.stream()
                .map(entry -> new CallerRule(entry.get(MATCH), entry.get(WEIGHT)))
                .toList();
    }

    /** Returns the name that a match stands for, or throws if no caller can have it. */
    private static String nameIn(String match) {
        String name = match.strip();
        if (name.isEmpty() || !Names.clean(name).equals(name)) {
            throw new IllegalArgumentException("A caller's match must be its name, of 1 to " + Names.MAX_LENGTH
                    + " printable characters, such as acme, but was '" + Names.clean(name) + "'");
        }
        if (name.contains("*")) {
            throw new IllegalArgumentException("A caller's match is one whole name, such as acme, but was '" + name
                    + "'. For several callers to have one share, give them one name in a CallerResolver");
        }
        return name;
    }

    public record Options(Values.Builder values) implements CallerOptions {
        @Override
        public CallerOptions weight(double weight) {
            values.set(WEIGHT, weight);
            return this;
        }
    }
}
