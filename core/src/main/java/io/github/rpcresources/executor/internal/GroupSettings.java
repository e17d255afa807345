package io.github.rpcresources.executor.internal;

import static io.github.rpcresources.spi.settings.ValueType.COUNT;
import static io.github.rpcresources.spi.settings.ValueType.CPU;
import static io.github.rpcresources.spi.settings.ValueType.SIZE;
import static io.github.rpcresources.spi.settings.ValueType.SWITCH;
import static java.util.Objects.requireNonNull;

import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.GroupOptions;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.spi.settings.InvalidSettingException;
import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.Section;
import io.github.rpcresources.spi.settings.ValueType;
import io.github.rpcresources.spi.settings.Values;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One task group's settings. A null limit is none.
 *
 * @param givenPriority null unless it was set, since only then do the group's tasks send it on
 * @param giveWay whether the group's tasks give way to RPCs, or null if that follows from each task's priority
 */
public record GroupSettings(
        String name,
        Priority priority,
        @Nullable Priority givenPriority,
        CpuLimit cpuLimit,
        @Nullable Long memoryLimit,
        long taskMemory,
        @Nullable Long allocationPerSecond,
        @Nullable Integer maxConcurrency,
        @Nullable Boolean giveWay) {
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N}._-]{0,99}");

    public static final Section SECTION =
            Section.ofEntries("executor.groups", "Task groups by name. Each is also a bean of that name");

    static final Key<Priority> PRIORITY = SECTION.key("priority", ValueType.oneOf(Priority.class))
            .byDefault("normal")
            .live()
            .means("Priority of the group's tasks. They send it on only if it is set");

    public static final Key<CpuLimit> CPU_LIMIT = SECTION.key("cpu-limit", CPU)
            .byDefault("unlimited")
            .live()
            .means("CPU for the group: cores (`0.5`, `500m`) or a share (`25%`)");

    static final Key<Long> MEMORY_LIMIT = SECTION.key("memory-limit", SIZE.orUnlimited(Long.MAX_VALUE))
            .whenUnset("unlimited")
            .atLeast("1B", "256MB")
            .live()
            .means("Most memory that running tasks may reserve together");

    static final Key<Long> TASK_MEMORY = SECTION.key("task-memory", SIZE)
            .byDefault("0")
            .atLeast("0", "32MB")
            .live()
            .means("Reservation of a task that declares none, as with `@Async`");

    public static final Key<Long> ALLOCATION_PER_SECOND = SECTION.key(
                    "allocation-per-second", SIZE.orUnlimited(Long.MAX_VALUE))
            .whenUnset("unlimited")
            .atLeast("1B", "200MB")
            .live()
            .means("Most memory that the group may allocate each second");

    static final Key<Integer> MAX_CONCURRENCY = SECTION.key("max-concurrency", COUNT.orUnlimited(Integer.MAX_VALUE))
            .whenUnset("unlimited")
            .atLeast("1", "2")
            .live()
            .means("Most tasks under way at once");

    public static final Key<Boolean> GIVE_WAY = SECTION.key("give-way", SWITCH)
            .whenUnset("if low or background")
            .live()
            .means("Back off when RPCs need the CPU");

    static GroupSettings of(Values values) {
        var group = new GroupSettings(
                nameIn(requireNonNull(values.label())),
                values.get(PRIORITY),
                values.given(PRIORITY),
                values.get(CPU_LIMIT),
                values.given(MEMORY_LIMIT),
                values.get(TASK_MEMORY),
                values.given(ALLOCATION_PER_SECOND),
                values.given(MAX_CONCURRENCY),
                values.given(GIVE_WAY));
        if (group.memoryLimit != null && group.taskMemory > group.memoryLimit) {
            throw values.invalid(
                    TASK_MEMORY,
                    "No task could ever start. The task-memory of task group \"" + group.name
                            + "\" must be at most its memory-limit of " + SIZE.format(group.memoryLimit) + ", but was "
                            + SIZE.format(group.taskMemory));
        }
        return group;
    }

    /** Returns text that is equal for the names of one group, which may differ in case and dashes. */
    public static String identityOf(String name) {
        return name.replace("-", "").toLowerCase(Locale.ROOT);
    }

    /** Like {@link #identityOf}, and throws if no group can have the label. */
    public static String identityOfLabel(String label) {
        return identityOf(checkedName(nameIn(label)));
    }

    /** A label has brackets round a name that could not stand in a key as it is, such as one with a dot. */
    public static String nameIn(String label) {
        return label.startsWith("[") && label.endsWith("]") ? label.substring(1, label.length() - 1) : label;
    }

    static String checkedName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new InvalidSettingException(
                    SECTION.nameOf("[" + name + "]"),
                    "",
                    "a task group's name must be up to 100 letters, digits, dots, dashes and underscores that start with a"
                            + " letter or digit, such as search-index, but was \"" + Names.clean(name) + "\"");
        }
        return name;
    }

    record Options(Values.Builder values) implements GroupOptions {
        @Override
        public GroupOptions priority(Priority value) {
            return set(PRIORITY, value);
        }

        @Override
        public GroupOptions cpuLimit(CpuLimit value) {
            return set(CPU_LIMIT, value);
        }

        @Override
        public GroupOptions memoryLimit(long value) {
            return set(MEMORY_LIMIT, value);
        }

        @Override
        public GroupOptions taskMemory(long value) {
            return set(TASK_MEMORY, value);
        }

        @Override
        public GroupOptions allocationPerSecond(long value) {
            return set(ALLOCATION_PER_SECOND, value);
        }

        @Override
        public GroupOptions maxConcurrency(int value) {
            return set(MAX_CONCURRENCY, value);
        }

        @Override
        public GroupOptions giveWay(boolean value) {
            return set(GIVE_WAY, value);
        }

        private <T> GroupOptions set(Key<T> key, T value) {
            values.set(key, value);
            return this;
        }
    }
}
