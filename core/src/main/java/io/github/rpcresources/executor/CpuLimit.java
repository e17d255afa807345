package io.github.rpcresources.executor;

import io.github.rpcresources.spi.Names;
import java.math.BigDecimal;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An amount of CPU: a number of cores, a share of the CPUs that the process may use, or no limit. */
public final class CpuLimit {
    private static final CpuLimit UNLIMITED = new CpuLimit(Double.POSITIVE_INFINITY, false);
    private static final Pattern FORM = Pattern.compile("(\\d+(?:\\.\\d*)?|\\.\\d+)\\s*([%m]?)");

    private final double amount;
    private final boolean percent;

    private CpuLimit(double amount, boolean percent) {
        this.amount = amount;
        this.percent = percent;
    }

    /** Returns a limit of so many cores, which may be a fraction. */
    public static CpuLimit cores(double cores) {
        if (!(cores > 0) || Double.isInfinite(cores)) {
            throw new IllegalArgumentException("cores must be a number above 0, such as 0.5, but was " + cores);
        }
        return new CpuLimit(cores, false);
    }

    /** Returns a share of the CPUs that the process may use: 50 percent of a quota of half a core is 0.25 cores. */
    public static CpuLimit percent(double percent) {
        if (!(percent > 0 && percent <= 100)) {
            throw new IllegalArgumentException(
                    "percent must be above 0 and at most 100, such as 50, but was " + percent);
        }
        return new CpuLimit(percent, true);
    }

    /** Returns the absence of a limit. */
    public static CpuLimit unlimited() {
        return UNLIMITED;
    }

    /** Reads cores ({@code 0.5}), millicores ({@code 500m}), a share ({@code 50%}) or {@code unlimited}. */
    public static CpuLimit parse(String text) {
        String stripped = text.strip();
        if (stripped.equalsIgnoreCase("unlimited")) {
            return UNLIMITED;
        }
        Matcher form = FORM.matcher(stripped);
        if (!form.matches()) {
            throw malformed(text);
        }
        BigDecimal number = new BigDecimal(form.group(1));
        try {
            return switch (form.group(2)) {
                case "%" -> percent(number.doubleValue());
                case "m" -> cores(number.movePointLeft(3).doubleValue());
                default -> cores(number.doubleValue());
            };
        } catch (IllegalArgumentException outOfRange) {
            throw malformed(text);
        }
    }

    private static IllegalArgumentException malformed(String text) {
        return new IllegalArgumentException("an amount of CPU must be cores above 0 (0.5 or 500m), a share of at most"
                + " 100% (50%) or unlimited, but was \"" + Names.clean(text) + "\"");
    }

    /** Returns this amount in cores, for a process that may use {@code availableCores}. Infinite if unlimited. */
    public double toCores(double availableCores) {
        return percent ? availableCores * amount / 100 : amount;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CpuLimit that && Double.compare(amount, that.amount) == 0 && percent == that.percent;
    }

    @Override
    public int hashCode() {
        return Objects.hash(amount, percent);
    }

    /** Returns a form that {@link #parse} reads. */
    @Override
    public String toString() {
        if (Double.isInfinite(amount)) {
            return "unlimited";
        }
        return BigDecimal.valueOf(amount).stripTrailingZeros().toPlainString() + (percent ? "%" : "");
    }
}
