package io.github.rpcresources.autoconfigure.internal;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** A part of a whole, written as {@code 90%} or {@code 0.9}. */
public final class Percentage {
    private final double fraction;

    private Percentage(double fraction) {
        this.fraction = fraction;
    }

    static Percentage parse(String text) {
        boolean percent = text.endsWith("%");
        BigDecimal number = new BigDecimal(
                text.substring(0, text.length() - (percent ? 1 : 0)).strip());
        return new Percentage(number.scaleByPowerOfTen(percent ? -2 : 0).doubleValue());
    }

    double fraction() {
        return fraction;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Percentage that && Double.compare(fraction, that.fraction) == 0;
    }

    @Override
    public int hashCode() {
        return Double.hashCode(fraction);
    }

    @Override
    public String toString() {
        return Double.toString(fraction);
    }
}
