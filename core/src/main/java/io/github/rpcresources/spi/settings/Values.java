package io.github.rpcresources.spi.settings;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.executor.internal.GroupSettings;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The values that have been given to some keys: to those of one entry, or to all that are in no entry. Immutable. */
public final class Values {
    private final @Nullable String label;
    private final Map<Key<?>, Object> given;
    private final Map<Key<?>, Written> written;

    /**
     * A value as somebody typed it.
     *
     * @param name the key's name, with the label of its entry
     * @param source where it was typed, for people to read
     */
    public record Written(String name, String text, String source) {}

    private Values(Builder from) {
        this.label = from.label;
        this.given = Map.copyOf(from.given);
        this.written = Collections.unmodifiableMap(new LinkedHashMap<>(from.written));
    }

    /** Returns the entry's label as it stands in a key, brackets included. Methods and callers that were added in Java have none. */
    public @Nullable String label() {
        return label;
    }

    /** Returns the value of a key that has a default, or is required. */
    public <T> T get(Key<T> key) {
        T value = orDefault(key);
        if (value == null) {
            throw invalid(key, requireNonNull(key.whenMissing(), "The key may be unset"));
        }
        return value;
    }

    /** Returns the value that the key was given, whatever its default. */
    @SuppressWarnings("unchecked") // The builder keeps only a T under a Key<T>.
    public <T> @Nullable T given(Key<T> key) {
        return (T) given.get(key);
    }

    <T> @Nullable T orDefault(Key<T> key) {
        T value = given(key);
        return value != null ? value : key.defaultValue();
    }

    /** Returns how the key's value was typed, unless it is unset or was set in Java. */
    public Optional<Written> written(Key<?> key) {
        return Optional.ofNullable(written.get(key));
    }

    Collection<Written> written() {
        return written.values();
    }

    /** Returns the error for a key whose value cannot work with the others. */
    public InvalidSettingException invalid(Key<?> key, @Nullable String reason) {
        return new InvalidSettingException(
                nameOf(key, label), written(key).map(Written::text).orElse(""), reason);
    }

    private static String nameOf(Key<?> key, @Nullable String label) {
        return label == null ? key.name() : key.nameIn(label);
    }

    /** Notes this entry in {@code seen} by what its match selects, or throws if another entry is there. */
    public void claim(Key<String> match, String identity, Map<String, Values> seen) {
        Values earlier = seen.putIfAbsent(identity, this);
        if (earlier != null) {
            throw invalid(
                    match,
                    Settings.PREFIX + "." + match.section().nameOf(requireNonNullElse(earlier.label, "*"))
                            + " has the same match. Put both entries' settings under one label");
        }
    }

    /** Collects values, and checks each at once. */
    public static final class Builder {
        private final @Nullable String label;
        private final Map<Key<?>, Object> given = new HashMap<>();
        private final Map<Key<?>, Written> written = new LinkedHashMap<>();

        public Builder() {
            this.label = null;
        }

        Builder(String label) {
            this.label = label;
        }

        Builder(Values from) {
            this.label = from.label;
            given.putAll(from.given);
            written.putAll(from.written);
        }

        @Nullable
        String label() {
            return label;
        }

        boolean has(Key<?> key, Object value) {
            return value.equals(given.get(key));
        }

        /** Throws {@link IllegalArgumentException} if the key cannot have the value. */
        @CanIgnoreReturnValue
        public <T> Builder set(Key<T> key, T value) {
            String whose = label != null && key.section().equals(GroupSettings.SECTION)
                    ? " of task group \"" + GroupSettings.nameIn(label) + "\""
                    : "";
            given.put(key, key.checked(value, whose));
            written.remove(key);
            return this;
        }

        @CanIgnoreReturnValue
        Builder unset(Key<?> key) {
            given.remove(key);
            written.remove(key);
            return this;
        }

        /**
         * Sets a key from text that has no outer spaces. Empty text unsets it, which is how a profile or an override takes a
         * setting back.
         *
         * @throws InvalidSettingException if the text is no value that the key can have
         */
        @CanIgnoreReturnValue
        public <T> Builder write(Key<T> key, String text, String source) {
            if (text.isEmpty()) {
                return unset(key);
            }
            try {
                set(key, key.type().parse(text));
            } catch (IllegalArgumentException e) {
                throw new InvalidSettingException(nameOf(key, label), text, e.getMessage());
            }
            written.put(key, new Written(nameOf(key, label), text, source));
            return this;
        }

        public Values build() {
            return new Values(this);
        }
    }
}
