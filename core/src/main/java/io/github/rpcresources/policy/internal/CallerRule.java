package io.github.rpcresources.policy.internal;

import static io.github.rpcresources.spi.settings.ValueType.CPU;
import static io.github.rpcresources.spi.settings.ValueType.NUMBER;
import static io.github.rpcresources.spi.settings.ValueType.TEXT;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.policy.CallerOptions;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.Section;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.Values;
import io.github.rpcresources.util.internal.BoundedRegistry;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The settings of the caller of one name.
 *
 * @param callsPerSecond infinite if there is no such cap
 * @param label that of its entry, or null if it was added in Java
 */
public record CallerRule(
        String name,
        double weight,
        CpuLimit cpuLimit,
        double callsPerSecond,
        @Nullable String label) {
    public static final Section SECTION =
            Section.ofEntries("callers", "Settings for callers, keyed by a label of your choice");

    public static final Key<String> MATCH = SECTION.key("match", TEXT)
            .required("Each entry needs a match: the caller's name, such as acme")
            .checkedBy(CallerRule::nameIn)
            .live()
            .means("A caller's whole name, or `other` for [the rest](callers.md#new-callers)");

    static final Key<Double> WEIGHT = SECTION.key("weight", NUMBER)
            .byDefault("1")
            .between("0.01", "1000", "4")
            .live()
            .means("The caller's [fair share](callers.md#weights), relative to other callers' weights");

    static final Key<CpuLimit> CPU_LIMIT = SECTION.key("cpu-limit", CPU)
            .byDefault("unlimited")
            .live()
            .means("[Most CPU that the caller may use](callers.md#caps), even while there is room");

    static final Key<Double> CALLS_PER_SECOND = SECTION.key(
                    "calls-per-second", NUMBER.orUnlimited(Double.POSITIVE_INFINITY))
            .whenUnset("unlimited")
            .within("at least 0.001", rate -> rate >= 0.001, "50")
            .live()
            .means(
                    "[Most calls that the caller may make](callers.md#caps). Each message of a stream that it sends counts as one");

    public static final double DEFAULT_WEIGHT = requireNonNull(WEIGHT.defaultValue());

    private static final int MAX_LABEL_LENGTH = 40;

    /** Throws {@link InvalidSettingException} if a match is missing or repeated. */
    public static List<CallerRule> allOf(Settings settings) {
        List<Values> entries = settings.entries(SECTION);
        Map<String, Values> seen = new HashMap<>();
        entries.forEach(entry -> entry.claim(MATCH, entry.get(MATCH), seen));
        return entries.stream()
                .map(entry -> new CallerRule(
                        entry.get(MATCH),
                        entry.get(WEIGHT),
                        entry.get(CPU_LIMIT),
                        requireNonNullElse(entry.given(CALLS_PER_SECOND), Double.POSITIVE_INFINITY),
                        entry.label()))
                .toList();
    }

    /** Returns the prefix of its keys, such as {@code callers.free}. With no label, its name stands there, in brackets. */
    public String entry() {
        return SECTION.nameOf(requireNonNullElse(label, "[" + name + "]"));
    }

    /**
     * Returns the prefix under which a caller has its settings, or could be given some. It is null if an entry would free
     * the caller from the cap of {@code other}, or if no property can name it. A name is anybody's text, and Spring would expand a
     * placeholder in it.
     */
    public static @Nullable String entryFor(String caller, List<CallerRule> rules) {
        for (CallerRule rule : rules) {
            if (rule.name.equals(caller)) {
                return rule.label == null ? null : rule.entry();
            }
        }
        if (capping(caller, rules) != null || caller.contains("*") || caller.contains("${")) {
            return null;
        }
        String plain = Labels.plain(caller);
        boolean isFit = !plain.isEmpty() && Character.isLetter(plain.charAt(0)) && plain.length() <= MAX_LABEL_LENGTH;
        return SECTION.nameOf(Labels.free(
                isFit ? plain : "caller",
                rules.stream().map(CallerRule::label).filter(Objects::nonNull).toList()));
    }

    /** Returns the name under whose caps a caller comes: its own if it has an entry, even one without caps, and else {@code other}. */
    public static String heldAs(String caller, Collection<String> withEntries) {
        return withEntries.contains(caller) ? caller : BoundedRegistry.OTHER;
    }

    /** Returns the rule whose caps hold a caller, if any do. */
    public static @Nullable CallerRule capping(String caller, List<CallerRule> rules) {
        String heldAs = heldAs(caller, rules.stream().map(CallerRule::name).toList());
        return rules.stream()
                .filter(rule -> rule.name.equals(heldAs) && rule.hasCap())
                .findFirst()
                .orElse(null);
    }

    public boolean limitsCpu() {
        return !cpuLimit.equals(CpuLimit.unlimited());
    }

    public boolean hasCap() {
        return limitsCpu() || Double.isFinite(callsPerSecond);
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

        @Override
        public CallerOptions cpuLimit(CpuLimit limit) {
            values.set(CPU_LIMIT, limit);
            return this;
        }

        @Override
        public CallerOptions callsPerSecond(double calls) {
            values.set(CALLS_PER_SECOND, calls);
            return this;
        }
    }
}
