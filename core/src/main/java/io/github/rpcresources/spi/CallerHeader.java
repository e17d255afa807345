package io.github.rpcresources.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;

/**
 * A caller's name as the value of a header, which can hold only printable ASCII. A name that fits goes as it is. Any other is
 * written as in RFC 8187: {@code UTF-8''} and then its bytes, percent-encoded.
 */
public final class CallerHeader {
    private static final String PREFIX = "UTF-8''";

    private CallerHeader() {}

    /** Returns the value to send. */
    public static String encode(String name) {
        return Names.isPlainAscii(name) && !name.startsWith(PREFIX)
                ? name
                : PREFIX + URLEncoder.encode(name, UTF_8).replace("+", "%20");
    }

    /** Returns the name in a value. One that is not well encoded is a name as it stands. */
    public static String decode(String value) {
        try {
            return value.startsWith(PREFIX)
                    ? URLDecoder.decode(value.substring(PREFIX.length()).replace("+", "%2B"), UTF_8)
                    : value;
        } catch (IllegalArgumentException malformed) {
            return value;
        }
    }
}
