package io.github.rpcresources.spi.settings;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** The units in which a setting gives a time. */
final class Durations {
    private static final BigInteger NANOS_PER_SECOND = BigInteger.TEN.pow(9);

    private record Unit(String symbol, BigInteger nanos) {
        Unit(String symbol, ChronoUnit length) {
            this(symbol, nanosOf(length.getDuration()));
        }
    }

    private static final List<Unit> LONGEST_FIRST = List.of(
            new Unit("d", ChronoUnit.DAYS),
            new Unit("h", ChronoUnit.HOURS),
            new Unit("m", ChronoUnit.MINUTES),
            new Unit("s", ChronoUnit.SECONDS),
            new Unit("ms", ChronoUnit.MILLIS),
            new Unit("us", ChronoUnit.MICROS),
            new Unit("ns", ChronoUnit.NANOS));

    private Durations() {}

    /** Writes a time in the longest unit that gives a whole number, as in {@code 90s}. */
    static String format(Duration time) {
        if (time.isZero()) {
            return "0s";
        }
        BigInteger nanos = nanosOf(time);
        Unit longest = LONGEST_FIRST.stream()
                .filter(unit -> nanos.mod(unit.nanos).signum() == 0)
                .findFirst()
                .orElseThrow();
        return nanos.divide(longest.nanos) + longest.symbol;
    }

    /** Throws if there is no such unit, or if the time is too long to hold. */
    static Duration of(BigDecimal number, String symbol) {
        Unit named = LONGEST_FIRST.stream()
                .filter(unit -> unit.symbol.equalsIgnoreCase(symbol))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("'" + symbol + "' is no unit of time"));
        BigInteger[] secondsAndNanos =
                number.multiply(new BigDecimal(named.nanos)).toBigInteger().divideAndRemainder(NANOS_PER_SECOND);
        return Duration.ofSeconds(secondsAndNanos[0].longValueExact(), secondsAndNanos[1].longValue());
    }

    private static BigInteger nanosOf(Duration time) {
        return BigInteger.valueOf(time.getSeconds()).multiply(NANOS_PER_SECOND).add(BigInteger.valueOf(time.getNano()));
    }
}
