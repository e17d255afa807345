package io.github.rpcresources.spi.settings;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The declaration of one setting. There is one instance for each, made by {@link Section#key}.
 *
 * @param <T> the type of its value
 */
public final class Key<T> {
    private final Section section;
    private final String shortName;
    private final ValueType<T> type;
    private final String description;
    private final boolean live;
    private final @Nullable String defaultText;
    private final @Nullable T defaultValue;
    private final String whenUnset;
    private final @Nullable String whenMissing;
    private final @Nullable Range<T> range;
    private final UnaryOperator<T> check;

    /** The values that are allowed, in words and as a test. */
    private record Range<T>(String words, Predicate<T> contains, String example) {}

    private Key(Declaration<T> declared, String description) {
        this.section = declared.section;
        this.shortName = declared.shortName;
        this.type = declared.type;
        this.description = description;
        this.live = declared.live;
        this.defaultText = declared.defaultText;
        this.defaultValue = defaultText == null ? null : type.parse(defaultText);
        this.whenUnset = declared.whenUnset;
        this.whenMissing = declared.whenMissing;
        this.range = declared.range;
        this.check = declared.check;
    }

    /** Returns the name below the prefix, with {@code *} for a label, as in {@code methods.*.max-cpu}. */
    public String name() {
        return nameIn("*");
    }

    /** Returns the name that the key has in the entry of this label. A section with no entries ignores the label. */
    public String nameIn(String label) {
        return section.name().isEmpty() ? shortName : section.nameOf(label) + "." + shortName;
    }

    /** Returns the last part of the name. */
    public String shortName() {
        return shortName;
    }

    public Section section() {
        return section;
    }

    public ValueType<T> type() {
        return type;
    }

    /** Returns what the key means, as Markdown with links into the manual, and with no full stop at the end. */
    public String description() {
        return description;
    }

    /** Returns whether the value may change while the app runs. */
    public boolean isLive() {
        return live;
    }

    /** Returns the default as it would be written, if there is one. */
    public @Nullable String defaultText() {
        return defaultText;
    }

    /** Returns what holds for a key that has no default and is not set, in a few words. */
    public String whenUnset() {
        return whenUnset;
    }

    public boolean isRequired() {
        return whenMissing != null;
    }

    /** Returns the values that are allowed, as in {@code from 1ms to 10s}, if there are fewer than the type has. */
    public @Nullable String range() {
        return range == null ? null : range.words;
    }

    public @Nullable T defaultValue() {
        return defaultValue;
    }

    /** Returns the error for leaving the key out, or null if one may. */
    @Nullable
    String whenMissing() {
        return whenMissing;
    }

    /**
     * Returns the value as it is to be kept, such as a header's name in lower case.
     *
     * @throws IllegalArgumentException if the key cannot have it, naming the cause and a right form
     */
    public T checked(T value) {
        return checked(value, "");
    }

    /** {@code whose} follows the key's name in the error, to tell task groups apart. */
    T checked(T value, String whose) {
        requireNonNull(value, shortName);
        if (range != null && !range.contains.test(value)) {
            throw new IllegalArgumentException(shortName.replace('-', ' ') + whose + " must be " + range.words
                    + ", such as " + range.example + ", but was " + type.format(value));
        }
        return check.apply(value);
    }

    @Override
    public String toString() {
        return name();
    }

    /** A key as it is being declared. Values are given as they would be written. {@link #means} ends it. */
    public static final class Declaration<T> {
        private final Section section;
        private final String shortName;
        private final ValueType<T> type;
        private boolean live;
        private @Nullable String defaultText;
        private String whenUnset = "unset";
        private @Nullable String whenMissing;
        private @Nullable Range<T> range;
        private UnaryOperator<T> check = UnaryOperator.identity();

        Declaration(Section section, String shortName, ValueType<T> type) {
            this.section = section;
            this.shortName = shortName;
            this.type = type;
        }

        @CanIgnoreReturnValue
        public Declaration<T> byDefault(String text) {
            defaultText = text;
            return this;
        }

        /** Says what holds if the key is not set, where no one value does. */
        @CanIgnoreReturnValue
        public Declaration<T> whenUnset(String words) {
            whenUnset = words;
            return this;
        }

        @CanIgnoreReturnValue
        public Declaration<T> required(String error) {
            whenMissing = error;
            return whenUnset("required");
        }

        @CanIgnoreReturnValue
        public Declaration<T> atLeast(String least, String example) {
            return within(
                    least.equals("0") ? "0 or more" : "at least " + least,
                    value -> type.compare(value, least) >= 0,
                    example);
        }

        @CanIgnoreReturnValue
        public Declaration<T> between(String least, String most, String example) {
            return within(
                    "from " + least + " to " + most,
                    value -> type.compare(value, least) >= 0 && type.compare(value, most) <= 0,
                    example);
        }

        @CanIgnoreReturnValue
        public Declaration<T> within(String words, Predicate<T> contains, String example) {
            range = new Range<>(words, contains, example);
            return this;
        }

        /** The check returns the value as it is to be kept, or throws an {@link IllegalArgumentException} of its own. */
        @CanIgnoreReturnValue
        public Declaration<T> checkedBy(UnaryOperator<T> ownCheck) {
            check = ownCheck;
            return this;
        }

        /** Lets the value change while the app runs. Whatever reads it must then follow the change. */
        @CanIgnoreReturnValue
        public Declaration<T> live() {
            live = true;
            return this;
        }

        /** Makes the key, and adds it to its section. */
        public Key<T> means(String description) {
            var key = new Key<>(this, description);
            section.add(key);
            return key;
        }
    }
}
