package io.github.rpcresources.advice.internal;

import java.util.Locale;

/** Figures as advice quotes them. */
final class Formats {
    private Formats() {}

    static String percent(double share) {
        return Math.round(share * 100) + "%";
    }

    static String number(double value) {
        return String.format(Locale.ROOT, value < 10 && value != Math.rint(value) ? "%.1f" : "%.0f", value);
    }

    static String duration(double nanos) {
        return nanos < 1e9 ? number(Math.max(0.1, nanos / 1e6)) + " ms" : number(nanos / 1e9) + " s";
    }

    static String seconds(long nanos) {
        return number(nanos / 1e9) + " s";
    }

    static String megabytes(long bytes) {
        return number(bytes / 1048576.0) + " MB";
    }
}
