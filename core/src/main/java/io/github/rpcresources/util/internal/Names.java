package io.github.rpcresources.util.internal;

/** Makes names from outside safe to keep, log and export. */
public final class Names {
    public static final int MAX_LENGTH = 200;

    private Names() {}

    /** Caps the length, and replaces line breaks, other control characters and broken surrogates by U+FFFD. */
    public static String clean(String name) {
        if (name.length() <= MAX_LENGTH && isPlainAscii(name)) {
            return name;
        }
        StringBuilder cleaned = new StringBuilder();
        name.codePoints().limit(MAX_LENGTH).forEach(c -> cleaned.appendCodePoint(isPrintable(c) ? c : 0xFFFD));
        return cleaned.toString();
    }

    private static boolean isPlainAscii(String name) {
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
