package io.github.rpcresources.policy.internal;

import java.util.Locale;
import java.util.regex.Pattern;

/** Checks the names of request headers that settings refer to. */
public final class HeaderNames {
    private static final Pattern NAME = Pattern.compile("[0-9A-Za-z_.-]+");

    private HeaderNames() {}

    /**
     * Returns the name as gRPC carries it: in lower case, without outer spaces.
     *
     * @throws IllegalArgumentException unless it can name a text header
     */
    public static String textHeader(String name) {
        String trimmed = name.strip();
        String lowerCase = trimmed.toLowerCase(Locale.ROOT);
        if (!NAME.matcher(trimmed).matches() || lowerCase.endsWith("-bin")) {
            throw new IllegalArgumentException(
                    "'" + name + "' cannot name a gRPC text header. Use letters, digits, '-', '_'"
                            + " and '.', with no -bin at the end, such as x-tenant");
        }
        return lowerCase;
    }
}
