package io.github.rpcresources.autoconfigure.internal;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.util.unit.DataSize;

/** Reads sizes and times as Boot does, and also with a fraction, in any case, and in the units of Kubernetes. */
public final class Quantities {
    private static final String NUMBER = "([+-]?(?:\\d{1,20}(?:\\.\\d{1,20})?|\\.\\d{1,20}))\\s*";

    /** A lone M is not among them: it is a power of ten to Kubernetes, and of two to the JVM. */
    private static final Pattern SIZE = Pattern.compile(NUMBER + "([KMGT])(?:B|I|IB)");

    private static final Pattern TIME = Pattern.compile(NUMBER + "([a-zA-Z]{1,2})");
    private static final BigInteger NANOS_PER_SECOND = BigInteger.TEN.pow(9);

    private Quantities() {}

    static DataSize size(String text) {
        String upper = text.toUpperCase(Locale.ROOT);
        Matcher form = SIZE.matcher(upper);
        if (!form.matches()) {
            return DataSize.parse(upper);
        }
        long unitBytes = DataSize.parse("1" + form.group(2) + "B").toBytes();
        return DataSize.ofBytes(times(form.group(1), unitBytes).longValueExact());
    }

    /** Returns whether {@link #time} would take this for milliseconds without being told so. */
    public static boolean lacksUnit(String text) {
        return text.matches("[+-]?\\d+");
    }

    /** Throws {@link IllegalArgumentException} for what is no time. A bare whole number is milliseconds. */
    public static Duration time(String text) {
        Matcher form = TIME.matcher(text);
        if (!form.matches()) {
            return DurationStyle.detectAndParse(text);
        }
        long unitNanos = DurationStyle.SIMPLE.parse("1" + form.group(2)).toNanos();
        BigInteger[] secondsAndNanos = times(form.group(1), unitNanos).divideAndRemainder(NANOS_PER_SECOND);
        if (secondsAndNanos[0].bitLength() >= Long.SIZE - 1) {
            throw new IllegalArgumentException("'" + text + "' is too long a time");
        }
        return Duration.ofSeconds(secondsAndNanos[0].longValue(), secondsAndNanos[1].longValue());
    }

    private static BigInteger times(String number, long unit) {
        return new BigDecimal(number).multiply(BigDecimal.valueOf(unit)).toBigInteger();
    }
}
