package io.github.rpcresources.executor.internal;

import io.github.rpcresources.spi.Names;
import java.util.Locale;
import java.util.regex.Pattern;

/** What a group may be called, and when two names mean the same group. */
public final class GroupNames {
    private static final Pattern FORM = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N}._-]{0,99}");

    private GroupNames() {}

    public static void check(String name) {
        if (!FORM.matcher(name).matches()) {
            throw new IllegalArgumentException("a task group's name must be up to 100 letters, digits, dots, dashes and"
                    + " underscores that start with a letter or digit, such as search-index, but was \""
                    + Names.clean(name) + "\"");
        }
    }

    public static String key(String name) {
        return name.replace("-", "").toLowerCase(Locale.ROOT);
    }
}
