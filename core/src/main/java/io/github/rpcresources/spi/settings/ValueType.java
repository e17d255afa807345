package io.github.rpcresources.spi.settings;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.executor.CpuLimit;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A kind of value, and the ways in which people write it. Those are the ways that Spring Boot takes, and a few more: sizes
 * and times may have a fraction, and sizes the units of Kubernetes. Case never matters.
 */
public final class ValueType<T> {
    private static final String DECIMAL = "([+-]?(?:\\d{1,20}(?:\\.\\d{1,20})?|\\.\\d{1,20}))";

    /** A lone M is not among the units: it is a power of ten to Kubernetes, and of two to the JVM. */
    private static final Pattern SIZE_WITH_PREFIX = Pattern.compile(DECIMAL + "([KMGT])(?:B|I|IB)");

    private static final String SIZE_PREFIXES = "KMGT";
    private static final Pattern SPACES = Pattern.compile("\\s+");
    private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{Nd}]");
    private static final Pattern HEXADECIMAL = Pattern.compile("-?(0[xX]|#).*");
    private static final Pattern TIME_AND_UNIT = Pattern.compile(DECIMAL + "\\s*([a-zA-Z]{1,2})");
    private static final Pattern BARE_WHOLE_NUMBER = Pattern.compile("[+-]?\\d+");
    private static final String TIME_FORMS = "a number and a unit of time, such as 500ms or 2s";

    public static final ValueType<Boolean> SWITCH = of(Boolean.class, "true or false", ValueType::parseSwitch);

    public static final ValueType<Integer> COUNT =
            ordered(Integer.class, "a whole number, such as 8", ValueType::parseCount, String::valueOf);

    public static final ValueType<Double> NUMBER = ordered(
            Double.class, "a number, such as 4 or 0.5", text -> Double.valueOf(withoutSpaces(text)), String::valueOf);

    /** A part of a whole, written as {@code 90%} or {@code 0.9}. */
    public static final ValueType<Double> SHARE = of(Double.class, "a percentage, such as 90%", ValueType::parseShare);

    /** In bytes, which is also what a bare number means. */
    public static final ValueType<Long> SIZE = ordered(
            Long.class,
            "a number and a unit of size, such as 512B, 16KB, 256MB or 1.5Gi",
            ValueType::parseSize,
            ValueType::formatSize);

    /** A bare whole number is milliseconds. */
    public static final ValueType<Duration> TIME =
            ordered(Duration.class, TIME_FORMS, ValueType::parseTime, Durations::format);

    /** For where a 30 that was meant as seconds would do harm as milliseconds, as in a timeout. */
    public static final ValueType<Duration> TIME_WITH_UNIT =
            ordered(Duration.class, TIME_FORMS, ValueType::parseTimeWithUnit, Durations::format);

    public static final ValueType<CpuLimit> CPU = of(
            CpuLimit.class, "cores above 0 (0.5 or 500m), a share of at most 100% (50%) or unlimited", CpuLimit::parse);

    public static final ValueType<String> TEXT = of(String.class, "plain text", text -> text);

    /** Names with commas between them. */
    public static final ValueType<List<String>> NAMES = new ValueType<>(
            List.class, "a list of names", ValueType::parseNames, names -> String.join(",", names), null);

    private final Class<?> javaType;
    private final String forms;
    private final Function<String, T> parser;
    private final Function<T, String> formatter;
    private final @Nullable Comparator<T> order;

    private ValueType(
            Class<?> javaType,
            String forms,
            Function<String, T> parser,
            Function<T, String> formatter,
            @Nullable Comparator<T> order) {
        this.javaType = javaType;
        this.forms = forms;
        this.parser = parser;
        this.formatter = formatter;
        this.order = order;
    }

    /** {@code forms} ends a sentence that begins with "Write". */
    public static <T> ValueType<T> of(Class<T> javaType, String forms, Function<String, T> parser) {
        return new ValueType<>(javaType, forms, parser, String::valueOf, null);
    }

    private static <T extends Comparable<T>> ValueType<T> ordered(
            Class<T> javaType, String forms, Function<String, T> parser, Function<T, String> formatter) {
        return new ValueType<>(javaType, forms, parser, formatter, Comparator.naturalOrder());
    }

    /** The constants of an enum, with anything or nothing between their words. */
    public static <E extends Enum<E>> ValueType<E> oneOf(Class<E> type) {
        List<E> constants = List.of(type.getEnumConstants());
        List<String> words = constants.stream()
                .map(constant -> constant.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .toList();
        int last = words.size() - 1;
        return of(
                type,
                String.join(", ", words.subList(0, last)) + " or " + words.get(last),
                text -> constants.stream()
                        .filter(constant -> lettersOf(constant.name()).equals(lettersOf(text)))
                        .findFirst()
                        .orElseThrow(IllegalArgumentException::new));
    }

    /** Returns a type that also takes the word {@code unlimited}, for this value. */
    public ValueType<T> orUnlimited(T most) {
        return new ValueType<>(
                javaType, forms, text -> text.equalsIgnoreCase("unlimited") ? most : parse(text), formatter, order);
    }

    public Class<?> javaType() {
        return javaType;
    }

    /** Returns a sentence that says how to write a value. */
    public String howToWrite() {
        return "Write " + forms;
    }

    /**
     * Reads text that has no outer spaces.
     *
     * @throws IllegalArgumentException if it is no value of this type, saying {@link #howToWrite} one
     */
    public T parse(String text) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw new IllegalArgumentException(howToWrite(), e);
        }
    }

    /** Writes a value as a person would, such as {@code 90s} or {@code 16KB}. */
    public String format(T value) {
        return formatter.apply(value);
    }

    int compare(T value, String bound) {
        return requireNonNull(order, "The type has no order").compare(value, parse(bound));
    }

    private static boolean parseSwitch(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "on", "yes", "1" -> true;
            case "false", "off", "no", "0" -> false;
            default -> throw new IllegalArgumentException();
        };
    }

    private static int parseCount(String text) {
        String digits = withoutSpaces(text);
        return HEXADECIMAL.matcher(digits).matches() ? Integer.decode(digits) : Integer.parseInt(digits);
    }

    private static double parseShare(String text) {
        return text.endsWith("%")
                ? new BigDecimal(text.substring(0, text.length() - 1).strip())
                        .scaleByPowerOfTen(-2)
                        .doubleValue()
                : new BigDecimal(text).doubleValue();
    }

    private static long parseSize(String text) {
        String size = withoutSpaces(text).toUpperCase(Locale.ROOT);
        Matcher form = SIZE_WITH_PREFIX.matcher(size);
        if (!form.matches()) {
            return Long.parseLong(size.endsWith("B") ? size.substring(0, size.length() - 1) : size);
        }
        return new BigDecimal(form.group(1))
                .multiply(BigDecimal.valueOf(bytesOfPrefix(SIZE_PREFIXES.indexOf(form.group(2)))))
                .toBigInteger()
                .longValueExact();
    }

    private static String formatSize(long bytes) {
        for (int prefix = SIZE_PREFIXES.length() - 1; prefix >= 0 && bytes != 0; prefix--) {
            if (bytes % bytesOfPrefix(prefix) == 0) {
                return bytes / bytesOfPrefix(prefix) + "" + SIZE_PREFIXES.charAt(prefix) + "B";
            }
        }
        return bytes + "B";
    }

    private static long bytesOfPrefix(int prefix) {
        return 1024L << (10 * prefix);
    }

    private static Duration parseTime(String text) {
        return BARE_WHOLE_NUMBER.matcher(text).matches()
                ? Duration.ofMillis(Long.parseLong(text))
                : parseTimeWithUnit(text);
    }

    /** Zero is the same in any unit, so it needs none. */
    private static Duration parseTimeWithUnit(String text) {
        if (text.equals("0")) {
            return Duration.ZERO;
        }
        Matcher form = TIME_AND_UNIT.matcher(text);
        return form.matches() ? Durations.of(new BigDecimal(form.group(1)), form.group(2)) : Duration.parse(text);
    }

    private static List<String> parseNames(String text) {
        return Stream.of(text.split(",", -1))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
    }

    private static String withoutSpaces(String text) {
        return SPACES.matcher(text).replaceAll("");
    }

    private static String lettersOf(String text) {
        return PUNCTUATION.matcher(text).replaceAll("").toLowerCase(Locale.ROOT);
    }
}
