package io.github.rpcresources.spi.settings;

import org.jspecify.annotations.Nullable;

/** A setting that cannot work. The message gives the cause and a right form, and an adapter adds where it was written. */
public final class InvalidSettingException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    private final String name;
    private final String text;

    public InvalidSettingException(String name, String text, @Nullable String reason) {
        super(reason);
        this.name = name;
        this.text = text;
    }

    /** Returns the setting's name below the prefix, with the label of its entry. */
    public String name() {
        return name;
    }

    /** Returns the value as it was written. It is empty if it was left out, or set in Java. */
    public String text() {
        return text;
    }
}
