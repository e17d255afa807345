package io.github.rpcresources.spi.settings;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.SlotMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The entries for methods, or those for routes, with the most specific match first.
 *
 * <p>To learn what holds for one operation, take the rules that are {@link #matching} it. Each of its settings then comes
 * from the first of those that gives that setting.
 *
 * @param <M> the kind of match
 */
public final class OperationRules<M> {
    private static final Priority DEFAULT_PRIORITY = requireNonNull(OperationRule.METHOD_PRIORITY.defaultValue());
    private static final SlotMode DEFAULT_SLOT = requireNonNull(OperationRule.METHOD_SLOT.defaultValue());

    private final List<OperationRule<M>> all;

    private OperationRules(List<OperationRule<M>> all) {
        this.all = all;
    }

    public static <M> OperationRules<M> none() {
        return new OperationRules<>(List.of());
    }

    /**
     * Reads the entries of {@link OperationRule#METHODS} or {@link OperationRule#ROUTES}. The caller brings the kind of match,
     * since a route's takes a web framework.
     *
     * @param parser throws {@link IllegalArgumentException} for a malformed match
     * @param identity gives equal text for two matches that select the same operations
     * @throws InvalidSettingException for the first match that is malformed or repeated
     */
    public static <M> OperationRules<M> of(
            Settings settings,
            Section section,
            Function<String, M> parser,
            Function<M, String> identity,
            Comparator<M> mostSpecificFirst) {
        OperationRule.CommonKeys keys =
                section.equals(OperationRule.METHODS) ? OperationRule.OF_METHODS : OperationRule.OF_ROUTES;
        List<OperationRule<M>> rules = new ArrayList<>();
        Map<String, Values> seen = new HashMap<>();
        for (Values entry : settings.entries(section)) {
            OperationRule<M> rule = OperationRule.of(entry, keys, parser);
            entry.claim(keys.match(), identity.apply(rule.match()), seen);
            rules.add(rule);
        }
        rules.sort(Comparator.comparing(OperationRule::match, mostSpecificFirst));
        return new OperationRules<>(rules);
    }

    public List<OperationRule<M>> all() {
        return Collections.unmodifiableList(all);
    }

    /** Returns the label of each match that has one. */
    public Map<M, String> labels() {
        Map<M, String> labels = new LinkedHashMap<>();
        for (OperationRule<M> rule : all) {
            if (rule.entry().label() != null) {
                labels.put(rule.match(), rule.entry().label());
            }
        }
        return labels;
    }

    /** Returns the rules whose matches pass the test, which is put to each once. */
    public OperationRules<M> matching(Predicate<M> test) {
        if (all.isEmpty()) {
            return this;
        }
        List<OperationRule<M>> matching = new ArrayList<>();
        for (OperationRule<M> rule : all) {
            if (test.test(rule.match())) {
                matching.add(rule);
            }
        }
        return new OperationRules<>(matching);
    }

    /** Returns the first rule that gives a setting, such as {@code OperationRule::limit}. */
    public @Nullable OperationRule<M> firstGiving(Function<OperationRule<M>, ? extends @Nullable Object> setting) {
        for (OperationRule<M> rule : all) {
            if (setting.apply(rule) != null) {
                return rule;
            }
        }
        return null;
    }

    /** Returns a setting as the first rule that gives it has it. */
    public <T> @Nullable T first(Function<OperationRule<M>, @Nullable T> setting) {
        OperationRule<M> rule = firstGiving(setting);
        return rule == null ? null : setting.apply(rule);
    }

    /** Returns the first priority that is given, or else the default. */
    public Priority priority() {
        return requireNonNullElse(first(OperationRule::priority), DEFAULT_PRIORITY);
    }

    /** Returns the first slot mode that is given, or else the default. */
    public SlotMode slot() {
        return requireNonNullElse(first(OperationRule::slot), DEFAULT_SLOT);
    }

    /** Returns whether any rule caps its operations. All those that get their limit from one rule share that cap. */
    public boolean hasLimit() {
        return firstGiving(OperationRule::limit) != null;
    }
}
