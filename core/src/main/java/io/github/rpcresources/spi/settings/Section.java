package io.github.rpcresources.spi.settings;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys whose names begin alike. Most sections have their keys once, as {@code slots} does. Others have entries, as
 * {@code methods} does: each has a label of the user's choice, and all of the section's keys.
 */
public final class Section {
    private final String name;
    private final @Nullable String entries;

    /** Filled while the class that declares the section is initialised, and never after. */
    private final List<Key<?>> keys = new ArrayList<>();

    private Section(String name, @Nullable String entries) {
        this.name = name;
        this.entries = entries;
    }

    /** The name is empty for the keys that stand directly under the prefix. */
    public static Section of(String name) {
        return new Section(name, null);
    }

    public static Section ofEntries(String name, String description) {
        return new Section(name, description);
    }

    /** Begins to declare a key. */
    public <T> Key.Declaration<T> key(String shortName, ValueType<T> type) {
        return new Key.Declaration<>(this, shortName, type);
    }

    void add(Key<?> key) {
        keys.add(key);
    }

    public String name() {
        return name;
    }

    /** Returns the name of the entry of this label, or the section's own if it has no entries. */
    public String nameOf(String label) {
        return hasEntries() ? name + "." + label : name;
    }

    public boolean hasEntries() {
        return entries != null;
    }

    /** Returns what the entries are, for a section that has them. */
    public String describeEntries() {
        return requireNonNull(entries, name);
    }

    /** Returns the keys in the order of their declaration. */
    public List<Key<?>> keys() {
        return Collections.unmodifiableList(keys);
    }

    @Override
    public String toString() {
        return name;
    }
}
