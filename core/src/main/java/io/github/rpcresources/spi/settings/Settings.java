package io.github.rpcresources.spi.settings;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.batching.BatchingOptions;
import io.github.rpcresources.batching.internal.BatchingSettings;
import io.github.rpcresources.cpu.CpuOptions;
import io.github.rpcresources.cpu.internal.CpuSettings;
import io.github.rpcresources.executor.ExecutorOptions;
import io.github.rpcresources.executor.internal.ExecutorSettings;
import io.github.rpcresources.executor.internal.GroupSettings;
import io.github.rpcresources.load.internal.LoadMeter;
import io.github.rpcresources.policy.CallerOptions;
import io.github.rpcresources.policy.MethodOptions;
import io.github.rpcresources.policy.internal.CallerRule;
import io.github.rpcresources.policy.internal.MethodMatch;
import io.github.rpcresources.slots.SlotOptions;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.streams.StreamOptions;
import io.github.rpcresources.streams.internal.StreamSettings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every setting, as one immutable value. A key's value is looked up in {@link #general}, or in one of its
 * section's {@link #entries}.
 *
 * <p>Two are equal if each key has the same value in both, however that was written. The task decorator does not count.
 */
public final class Settings {
    /** What stands before each key's name in an app's configuration. */
    public static final String PREFIX = "rpc-resources";

    /** In the order of the manual. */
    public static final List<Section> SECTIONS = List.of(
            StarterKeys.TOP,
            StarterKeys.METRICS,
            CpuSettings.SECTION,
            PoolSettings.SECTION,
            OperationRule.METHODS,
            CallerRule.SECTION,
            StarterKeys.HTTP,
            OperationRule.ROUTES,
            ExecutorSettings.SECTION,
            GroupSettings.SECTION,
            BatchingSettings.SECTION,
            StreamSettings.SECTION,
            LoadMeter.SECTION);

    public static final List<Key<?>> KEYS =
            SECTIONS.stream().flatMap(section -> section.keys().stream()).toList();

    public static final Settings DEFAULTS = builder().build();

    private final Values general;
    private final Map<Section, List<Values>> entries = new LinkedHashMap<>();
    private final boolean enabled;
    private final UnaryOperator<Runnable> taskDecorator;
    private final List<String> groupNames;
    private final OperationRules<MethodMatch> methods;
    private final OperationRules<String> routes;

    private Settings(Builder from) {
        general = from.general.build();
        from.entries.forEach((section, drafts) ->
                entries.put(section, drafts.stream().map(Values.Builder::build).toList()));
        enabled = general.get(StarterKeys.ENABLED);
        taskDecorator = from.taskDecorator;
        // Reading the entries also checks them.
        groupNames = ExecutorSettings.of(this).groups().stream()
                .map(GroupSettings::name)
                .toList();
        methods = MethodMatch.rulesOf(this);
        routes = OperationRules.of(
                this, OperationRule.ROUTES, text -> text, text -> text, Comparator.<String>naturalOrder());
        var unused = CallerRule.allOf(this);
        PoolSettings.checkHeadersDiffer(general);
    }

    /** Returns the key that is declared under this name, such as {@code slots.limit}, or throws. */
    public static Key<?> key(String name) {
        return KEYS.stream()
                .filter(key -> key.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no key called " + name));
    }

    public static Builder builder() {
        return new Builder();
    }

    public Builder toBuilder() {
        var builder = new Builder(new Values.Builder(general));
        builder.taskDecorator = taskDecorator;
        entries.forEach((section, values) ->
                values.forEach(entry -> builder.entries(section).add(new Values.Builder(entry))));
        return builder;
    }

    /** Returns false if no call is to be seen at all. */
    public boolean enabled() {
        return enabled;
    }

    /** Returns whether the server's pool has a limit, fixed or adaptive. */
    public boolean limitsSlots() {
        return PoolSettings.of(this).limited();
    }

    /** Returns whether any caller has a cap. */
    public boolean capsCallers() {
        return CallerRule.allOf(this).stream().anyMatch(CallerRule::hasCap);
    }

    /** Returns the limit of the server's pool, if that is a number. */
    public @Nullable Integer fixedSlotLimit() {
        return PoolSettings.of(this).fixedLimit();
    }

    /** Returns what wraps each task. It is read only at startup. */
    public UnaryOperator<Runnable> taskDecorator() {
        return taskDecorator;
    }

    /** Returns the names of the task groups, in the order in which they were added. */
    public List<String> groupNames() {
        return groupNames;
    }

    public OperationRules<?> methods() {
        return methods;
    }

    /** Returns the rules that match the method of this full name. */
    public OperationRules<?> rulesFor(String method) {
        return methods.matching(match -> match.matches(method));
    }

    /** Returns the routes with their matches as text, which tells nothing of which is the more specific. */
    public OperationRules<String> routes() {
        return routes;
    }

    /** Returns the values of the keys that are in no entry. */
    public Values general() {
        return general;
    }

    /** Returns a section's entries, in the order in which they were added. */
    public List<Values> entries(Section section) {
        return entries.getOrDefault(section, List.of());
    }

    /** Returns each value that was given as text. */
    public List<Values.Written> written() {
        return Stream.concat(Stream.of(general), entries.values().stream().flatMap(List::stream))
                .flatMap(values -> values.written().stream())
                .toList();
    }

    /** Returns what is left of these settings with everything off: only the limits that an app may need to be correct. */
    public Settings switchedOff() {
        Builder off = toBuilder();
        off.entries.keySet().retainAll(Set.of(GroupSettings.SECTION));
        KEYS.stream()
                .filter(key -> !key.section().equals(ExecutorSettings.SECTION))
                .forEach(off.general::unset);
        off.general
                .set(StarterKeys.ENABLED, false)
                .set(CpuSettings.ENABLED, false)
                .set(CpuSettings.FOLLOW_ASYNC, false)
                .unset(ExecutorSettings.CPU_LIMIT)
                .set(ExecutorSettings.HEAP_THRESHOLD, 1.0);
        off.entries(GroupSettings.SECTION)
                .forEach(group -> group.unset(GroupSettings.CPU_LIMIT)
                        .unset(GroupSettings.ALLOCATION_PER_SECOND)
                        .set(GroupSettings.GIVE_WAY, false));
        return off.build();
    }

    /** Throws {@link IllegalArgumentException} unless a running app can go from these to those, naming all that is in the way. */
    public void checkCanBecome(Settings wanted) {
        List<String> changes = new ArrayList<>();
        KEYS.stream()
                .filter(key -> !key.isLive() && !valuesOf(key).equals(wanted.valuesOf(key)))
                .forEach(key -> changes.add("change " + key));
        wanted.groupsNotIn(this).forEach(group -> changes.add("add " + group));
        groupsNotIn(wanted).forEach(group -> changes.add("remove " + group));
        if (!changes.isEmpty()) {
            throw new IllegalArgumentException(
                    "It takes a restart to " + String.join(", and to ", changes) + ". Nothing was changed");
        }
    }

    private Stream<String> groupsNotIn(Settings others) {
        ExecutorSettings theirs = ExecutorSettings.of(others);
        return groupNames.stream().filter(name -> theirs.group(name).isEmpty()).map(GroupSettings.SECTION::nameOf);
    }

    /** An entry that gives a key its default differs from one that leaves it out, since only that lets a wider match decide. */
    private List<Optional<?>> valuesOf(Key<?> key) {
        return key.section().hasEntries()
                ? entries(key.section()).stream()
                        .<Optional<?>>map(entry -> Optional.ofNullable(entry.given(key)))
                        .toList()
                : List.of(Optional.ofNullable(general.orDefault(key)));
    }

    /** Returns all that equality depends on. */
    private Map<String, List<?>> contents() {
        Map<String, List<?>> contents = new LinkedHashMap<>();
        KEYS.forEach(key -> contents.put(key.name(), valuesOf(key)));
        contents.put(GroupSettings.SECTION.name(), groupNames);
        return contents;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other || (other instanceof Settings that && contents().equals(that.contents()));
    }

    @Override
    public int hashCode() {
        return contents().hashCode();
    }

    @Override
    public String toString() {
        return contents().toString();
    }

    /** Collects settings, through the Java options or key by key. A bad value throws at once. */
    public static final class Builder {
        private final Values.Builder general;
        private final Map<Section, List<Values.Builder>> entries = new LinkedHashMap<>();
        private UnaryOperator<Runnable> taskDecorator = UnaryOperator.identity();

        private Builder() {
            this(new Values.Builder());
        }

        private Builder(Values.Builder general) {
            this.general = general;
        }

        /** Returns the values of the keys that are in no entry. */
        public Values.Builder general() {
            return general;
        }

        /**
         * Returns the values of the entry with this label, and adds it if there is none. A task group's label is its name,
         * in any spelling.
         *
         * @throws InvalidSettingException if no task group can have that name
         */
        public Values.Builder entry(Section section, String label) {
            UnaryOperator<String> identity =
                    section.equals(GroupSettings.SECTION) ? GroupSettings::identityOfLabel : UnaryOperator.identity();
            String wanted = identity.apply(label);
            for (Values.Builder entry : entries(section)) {
                String known = entry.label();
                if (known != null && identity.apply(known).equals(wanted)) {
                    return entry;
                }
            }
            var added = new Values.Builder(label);
            entries(section).add(added);
            return added;
        }

        private List<Values.Builder> entries(Section section) {
            return entries.computeIfAbsent(section, absent -> new ArrayList<>());
        }

        @CanIgnoreReturnValue
        public Builder taskDecorator(UnaryOperator<Runnable> decorator) {
            taskDecorator = requireNonNull(decorator, "decorator");
            return this;
        }

        @CanIgnoreReturnValue
        public Builder cpu(Consumer<CpuOptions> options) {
            options.accept(new CpuSettings.Options(general));
            return this;
        }

        @CanIgnoreReturnValue
        public Builder slots(Consumer<SlotOptions> options) {
            options.accept(new PoolSettings.Builder(general));
            return this;
        }

        @CanIgnoreReturnValue
        public Builder executor(Consumer<ExecutorOptions> options) {
            options.accept(new ExecutorSettings.Options(this));
            return this;
        }

        @CanIgnoreReturnValue
        public Builder batching(Consumer<BatchingOptions> options) {
            options.accept(new BatchingSettings.Options(general));
            return this;
        }

        @CanIgnoreReturnValue
        public Builder streams(Consumer<StreamOptions> options) {
            options.accept(new StreamSettings.Options(general));
            return this;
        }

        /** Adds an entry, or throws if its match is malformed or taken, or if its settings contradict each other. */
        @CanIgnoreReturnValue
        public Builder method(String match, Consumer<MethodOptions> options) {
            Values.Builder entry = newEntry(OperationRule.METHOD_MATCH, match);
            options.accept(new OperationRule.Options(entry));
            var unused = OperationRule.of(entry.build(), OperationRule.OF_METHODS, MethodMatch::parse);
            entries(OperationRule.METHODS).add(entry);
            return this;
        }

        /** Adds an entry, or throws if its match is no name or is taken. */
        @CanIgnoreReturnValue
        public Builder caller(String match, Consumer<CallerOptions> options) {
            Values.Builder entry = newEntry(CallerRule.MATCH, match);
            options.accept(new CallerRule.Options(entry));
            entries(CallerRule.SECTION).add(entry);
            return this;
        }

        private Values.Builder newEntry(Key<String> key, String match) {
            String plain = key.checked(match);
            if (entries(key.section()).stream().anyMatch(entry -> entry.has(key, plain))) {
                throw new IllegalArgumentException(
                        "'" + match + "' is matched twice. Give all its settings in one place");
            }
            return new Values.Builder().set(key, plain);
        }

        /** Throws {@link InvalidSettingException} if a required key is missing, or if settings contradict each other. */
        public Settings build() {
            return new Settings(this);
        }
    }
}
