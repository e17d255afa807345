package io.github.rpcresources.spi;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Makes names from outside safe to keep, log and export. */
public final class Names {
    public static final int MAX_LENGTH = 200;

    private static final char REPLACEMENT = '\uFFFD';
    private static final int DIGEST_BYTES = 8;

    private Names() {}

    /** Caps the length, and replaces line breaks, other control characters and broken surrogates by U+FFFD. */
    public static String clean(String name) {
        if (name.length() <= MAX_LENGTH && isPlainAscii(name)) {
            return name;
        }
        StringBuilder cleaned = new StringBuilder();
        name.codePoints().limit(MAX_LENGTH).forEach(c -> cleaned.appendCodePoint(isPrintable(c) ? c : REPLACEMENT));
        return cleaned.toString();
    }

    /**
     * Like {@link #clean}, for names that must stay apart. One that loses anything ends in a digest of all of it. It also
     * has a U+FFFD, so it equals no name that has lost nothing.
     */
    public static String cleanAndDistinct(String name) {
        String cleaned = clean(name);
        if (cleaned.equals(name) && name.indexOf(REPLACEMENT) < 0) {
            return name;
        }
        String suffix = "#" + digestOf(name);
        int room = MAX_LENGTH - suffix.length();
        return cleaned.codePointCount(0, cleaned.length()) <= room
                ? cleaned + suffix
                : cleaned.substring(0, cleaned.offsetByCodePoints(0, room - 1)) + REPLACEMENT + suffix;
    }

    private static String digestOf(String text) {
        ByteBuffer characters = ByteBuffer.allocate(text.length() * Character.BYTES);
        characters.asCharBuffer().put(text);
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256").digest(characters.array()), 0, DIGEST_BYTES);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }

    static boolean isPlainAscii(String name) {
        for (int i = 0; i < name.length(); i++) {
            if (name.charAt(i) < ' ' || name.charAt(i) > '~') {
                return false;
            }
        }
        return true;
    }

    private static boolean isPrintable(int codePoint) {
        return switch (Character.getType(codePoint)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR -> false;
            default -> true;
        };
    }
}
