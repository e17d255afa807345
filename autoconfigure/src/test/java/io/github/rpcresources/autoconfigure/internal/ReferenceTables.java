package io.github.rpcresources.autoconfigure.internal;

import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.Settings;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.util.StringUtils;

/** Writes the tables of the manual's page on properties. */
final class ReferenceTables {
    /** A comment that names sections, and the table under it. {@code top} stands for the keys that are in none. */
    private static final Pattern TABLE =
            Pattern.compile("(?m)^<!-- Made from the keys of: (.*) -->\\n\\n(?:\\|.*\\n)*");

    private ReferenceTables() {}

    static String fill(String page) {
        return TABLE.matcher(page.replace("\r\n", "\n")).replaceAll(table -> {
            List<String> sections = List.of(table.group(1).split(", "));
            String rows = Settings.KEYS.stream()
                    .filter(key -> sections.contains(
                            key.section().name().isEmpty()
                                    ? "top"
                                    : key.section().name()))
                    .map(ReferenceTables::row)
                    .collect(Collectors.joining());
            return Matcher.quoteReplacement("<!-- Made from the keys of: " + table.group(1) + " -->\n\n"
                    + "| Key | Default | Live | Meaning |\n|---|---|---|---|\n" + rows);
        });
    }

    private static String row(Key<?> key) {
        return "| `%s` | %s | %s | %s |\n"
                .formatted(key.name(), defaultOf(key), key.isLive() ? "yes" : "no", meaning(key));
    }

    private static String defaultOf(Key<?> key) {
        String text = key.defaultText();
        if (text == null) {
            return key.whenUnset();
        }
        return text.isEmpty() ? "none" : "`" + text + "`";
    }

    /** Returns the description, and the range unless that only rules out what is negative. */
    static String meaning(Key<?> key) {
        String range = key.range();
        return range == null || range.equals("0 or more")
                ? key.description()
                : key.description() + ". " + StringUtils.capitalize(range);
    }
}
