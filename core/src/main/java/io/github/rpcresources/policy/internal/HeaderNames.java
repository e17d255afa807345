package io.github.rpcresources.policy.internal;

import java.util.Locale;
import java.util.regex.Pattern;

/** Checks the names of request headers that settings refer to. */
public final class HeaderNames {
    private static final Pattern NAME = Pattern.compile("[0-9A-Za-z_.-]+");

    /** A transport would drop or overwrite these, or the peer would fail the call for their values. */
    private static final Pattern RESERVED = Pattern.compile("grpc-.*|content-(type|length|encoding)|te|host|user-agent"
            + "|authorization|connection|proxy-connection|keep-alive|transfer-encoding|upgrade");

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

    /** Like {@link #textHeader}, for one that is added to outgoing calls. */
    public static String headerToSend(String name) {
        String header = textHeader(name);
        if (header.equals("true") || header.equals("false")) {
            throw new IllegalArgumentException(
                    "This is not a switch. Give the name of a header, such as x-priority, or leave it unset");
        }
        if (RESERVED.matcher(header).matches()) {
            throw new IllegalArgumentException(
                    "'" + name + "' is reserved for gRPC and HTTP. Use a name of your own, such as x-priority");
        }
        return header;
    }
}
