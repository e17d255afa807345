package io.github.rpcresources.policy.internal;

import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.SlotMode;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds each setting of a method. Per setting, a rule with the exact name wins over one for the whole service. */
public record MethodRules(List<MethodRule> all) {
    public static final MethodRules NONE = new MethodRules(List.of());

    /** Puts the exact names first. */
    public MethodRules {
        all = all.stream()
                .sorted(Comparator.comparing(rule -> !rule.match().isExact()))
                .toList();
    }

    public Priority priority(String method) {
        return givenPriority(method).orElse(Priority.NORMAL);
    }

    public Optional<Priority> givenPriority(String method) {
        return find(method, MethodRule::priority).map(MethodRule::priority);
    }

    /** Returns the rule whose limit caps the method. All the methods that get the same rule share that cap. */
    public Optional<MethodRule> limiting(String method) {
        return find(method, MethodRule::limit);
    }

    /** Returns whether any rule caps its methods. */
    public boolean hasLimit() {
        return all.stream().anyMatch(rule -> rule.limit() != null);
    }

    public boolean batching(String method, boolean byDefault) {
        return find(method, MethodRule::batching).map(MethodRule::batching).orElse(byDefault);
    }

    public SlotMode slot(String method) {
        return find(method, MethodRule::slot).map(MethodRule::slot).orElse(SlotMode.AUTO);
    }

    public Budget budget(String method, boolean enforced) {
        return new Budget(
                find(method, MethodRule::timeout).map(MethodRule::timeout).orElse(null),
                find(method, MethodRule::maxCpu).map(MethodRule::maxCpu).orElse(null),
                find(method, MethodRule::onCancel).map(MethodRule::onCancel).orElse(null),
                enforced);
    }

    private Optional<MethodRule> find(String method, Function<MethodRule, @Nullable Object> setting) {
        return all.stream()
                .filter(rule -> rule.match().matches(method) && setting.apply(rule) != null)
                .findFirst();
    }
}
