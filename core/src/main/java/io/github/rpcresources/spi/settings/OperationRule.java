package io.github.rpcresources.spi.settings;

import static io.github.rpcresources.spi.settings.ValueType.COUNT;
import static io.github.rpcresources.spi.settings.ValueType.SWITCH;
import static io.github.rpcresources.spi.settings.ValueType.TEXT;
import static io.github.rpcresources.spi.settings.ValueType.TIME_WITH_UNIT;
import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.policy.MethodOptions;
import io.github.rpcresources.policy.OnCancel;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.policy.internal.MethodMatch;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One entry under {@code methods} or {@code routes}: a match, and the settings that it gives. A null setting is left to a
 * wider match. A route has only a priority, a limit and a slot.
 *
 * @param <M> the kind of match
 * @param entry the values that the fields were read from, with their label and where they were written
 */
public record OperationRule<M>(
        M match,
        Values entry,
        @Nullable Priority priority,
        @Nullable Integer limit,
        @Nullable SlotMode slot,
        @Nullable Duration timeout,
        @Nullable Duration maxCpu,
        @Nullable OnCancel onCancel,
        @Nullable Boolean batching) {
    public static final Section METHODS =
            Section.ofEntries("methods", "Settings for RPC methods, keyed by a label of your choice");

    public static final Section ROUTES =
            Section.ofEntries("routes", "Settings for HTTP requests, keyed by a label of your choice");

    static final Key<String> METHOD_MATCH = METHODS.key("match", TEXT)
            .required("Each entry needs a match, such as shop.v1.Cart/Checkout or shop.v1.Cart/*")
            .checkedBy(text -> MethodMatch.parse(text).toString())
            .live()
            .means("`shop.v1.Cart/Checkout`, or `shop.v1.Cart/*` for all of a service");

    static final Key<Priority> METHOD_PRIORITY =
            priority(METHODS).means("Order in the slot queue, so it needs a limit to have any effect");

    static final Key<Integer> METHOD_LIMIT =
            limit(METHODS).means("Most slots that the matched methods hold together, inside the server's limit");

    static final Key<SlotMode> METHOD_SLOT = slot(METHODS)
            .means("`none` takes no slot. `until-closed` holds it"
                    + " [until the handler closes the call](slots.md#handlers-that-work-on-other-threads)");

    static final Key<Duration> TIMEOUT = METHODS.key("timeout", TIME_WITH_UNIT)
            .between("1ms", "30d", "2s")
            .live()
            .means("The [longest deadline](budgets.md) that a call gets. Past it the call ends in `DEADLINE_EXCEEDED`");

    static final Key<Duration> MAX_CPU = METHODS.key("max-cpu", TIME_WITH_UNIT)
            .between("1ms", "30d", "2s")
            .live()
            .means(
                    "Most CPU for one call, with the work that it hands on. Past it the call ends in `RESOURCE_EXHAUSTED`");

    public static final Key<OnCancel> ON_CANCEL = METHODS.key("on-cancel", ValueType.oneOf(OnCancel.class))
            .live()
            .means(
                    "With `checkpoint`, `Tasks.checkpoint()` throws in the handler and the tasks of a cancelled or stopped"
                            + " call. With `continue` it never does. Unset, [it depends on the budgets](budgets.md)");

    public static final Key<Boolean> BATCHING = METHODS.key("batching", SWITCH)
            .whenUnset("as `batching.enabled`")
            .live()
            .means("Switches the batching of streams on or off for the matched methods");

    static final Key<String> ROUTE_MATCH = ROUTES.key("match", TEXT)
            .required("Each entry needs a match. Write a path pattern with one HTTP method before it or none,"
                    + " such as GET /reports/** or /orders/{id}")
            .live()
            .means("`GET /reports/**`, or `/orders/{id}` for every HTTP method");

    static final Key<Priority> ROUTE_PRIORITY = priority(ROUTES).means("Order in the slot queue");

    static final Key<Integer> ROUTE_LIMIT =
            limit(ROUTES).means("Most slots that the matched requests hold together, inside the server's limit");

    static final Key<SlotMode> ROUTE_SLOT = slot(ROUTES)
            .means("`none` exempts the requests. `until-closed` keeps their slots while a response streams");

    static final CommonKeys OF_METHODS = new CommonKeys(METHOD_MATCH, METHOD_PRIORITY, METHOD_LIMIT, METHOD_SLOT);
    static final CommonKeys OF_ROUTES = new CommonKeys(ROUTE_MATCH, ROUTE_PRIORITY, ROUTE_LIMIT, ROUTE_SLOT);

    /** Returns the rule's cap, if it has one. */
    public Optional<SlotLimit> slotLimit() {
        Key<Integer> key = entry.given(METHOD_LIMIT) != null ? METHOD_LIMIT : ROUTE_LIMIT;
        String name = key.nameIn(requireNonNullElse(entry.label(), "[" + match + "]"));
        return Optional.ofNullable(limit).map(slots -> new SlotLimit(name, slots));
    }

    private static Key.Declaration<Priority> priority(Section section) {
        return section.key("priority", ValueType.oneOf(Priority.class))
                .byDefault("normal")
                .live();
    }

    private static Key.Declaration<Integer> limit(Section section) {
        return section.key("limit", COUNT).atLeast("1", "4").live();
    }

    private static Key.Declaration<SlotMode> slot(Section section) {
        return section.key("slot", ValueType.oneOf(SlotMode.class))
                .byDefault("auto")
                .live();
    }

    /** The keys that both sections have, each with a description of its own. */
    record CommonKeys(Key<String> match, Key<Priority> priority, Key<Integer> limit, Key<SlotMode> slot) {}

    /** Throws {@link InvalidSettingException} if the match is missing or malformed, or settings contradict each other. */
    static <M> OperationRule<M> of(Values entry, CommonKeys keys, Function<String, M> parser) {
        String text = entry.get(keys.match);
        M match;
        try {
            match = parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw entry.invalid(keys.match, e.getMessage());
        }
        var rule = new OperationRule<>(
                match,
                entry,
                entry.given(keys.priority),
                entry.given(keys.limit),
                entry.given(keys.slot),
                entry.given(TIMEOUT),
                entry.given(MAX_CPU),
                entry.given(ON_CANCEL),
                entry.given(BATCHING));
        if (rule.limit != null && rule.slot == SlotMode.NONE) {
            throw entry.invalid(
                    keys.limit,
                    match + " has a limit, but with slot: none there is nothing to limit. Remove one of the two");
        }
        return rule;
    }

    record Options(Values.Builder values) implements MethodOptions {
        @Override
        public MethodOptions priority(Priority value) {
            return set(METHOD_PRIORITY, value);
        }

        @Override
        public MethodOptions limit(int value) {
            return set(METHOD_LIMIT, value);
        }

        @Override
        public MethodOptions slot(SlotMode value) {
            return set(METHOD_SLOT, value);
        }

        @Override
        public MethodOptions timeout(Duration value) {
            return set(TIMEOUT, value);
        }

        @Override
        public MethodOptions maxCpu(Duration value) {
            return set(MAX_CPU, value);
        }

        @Override
        public MethodOptions onCancel(OnCancel value) {
            return set(ON_CANCEL, value);
        }

        @Override
        public MethodOptions batching(boolean value) {
            return set(BATCHING, value);
        }

        private <T> MethodOptions set(Key<T> key, T value) {
            values.set(key, value);
            return this;
        }
    }
}
