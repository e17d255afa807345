package io.github.rpcresources.autoconfigure.internal;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** A part of a whole, written as {@code 90%} or {@code 0.9}. */
public final class Share {
    private final double fraction;

    private Share(double fraction) {
        this.fraction = fraction;
    }

    static Share parse(String text) {
        boolean percent = text.endsWith("%");
        BigDecimal number = new BigDecimal(
                text.substring(0, text.length() - (percent ? 1 : 0)).strip());
        return new Share(number.scaleByPowerOfTen(percent ? -2 : 0).doubleValue());
    }

    double fraction() {
        return fraction;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Share that && Double.compare(fraction, that.fraction) == 0;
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
