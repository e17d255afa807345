package io.github.rpcresources.advice.internal;

import io.github.rpcresources.spi.Series;
import io.github.rpcresources.spi.Series.Total;

/**
 * The seconds of a series in which a total of nanoseconds grew fast.
 *
 * @param share their part of the series' time
 */
record BusySeconds(double seconds, double share, boolean includeTheLast) {
    /** A second is busy if the total grew by at least {@code pace} times its length. For CPU, that is cores. */
    static BusySeconds of(Series series, Total total, String subject, double pace) {
        long busyNanos = 0;
        boolean busy = false;
        for (Series second : series.seconds(total)) {
            long nanos = second.nanos(total);
            busy = (double) second.get(total, subject) >= pace * (double) nanos;
            busyNanos += busy ? nanos : 0;
        }
        double seconds = busyNanos / 1e9;
        return new BusySeconds(seconds, seconds / series.secondsForRate(total), busy);
    }
}
