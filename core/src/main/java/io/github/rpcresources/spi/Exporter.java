package io.github.rpcresources.spi;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.metrics.Distribution;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A monitoring system, as {@link Figures#exportTo} sees it. It is told of each meter once, and reads the value whenever
 * it likes, so a call pays nothing for being exported. All values are in base units, such as seconds and bytes.
 *
 * <p>Meters keep appearing, as when a route has its first request or a setting changes. The exporter hears of them on
 * whichever thread that happens, and perhaps on several at once.
 */
public interface Exporter {

    /** Adds a total that never goes down. */
    void counter(Id id, DoubleSupplier total);

    /**
     * Adds a value that goes up and down. It reads NaN if it has ceased to apply and has not yet been removed.
     *
     * @param merge makes one value of two, for an exporter that drops the tag in which two gauges differ
     * @return what removes the gauge again
     */
    @CanIgnoreReturnValue
    Runnable gauge(Id id, DoubleSupplier value, DoubleBinaryOperator merge);

    /** Adds a histogram that is filled elsewhere. */
    void histogram(Id id, Histogram values);

    /**
     * What a meter is called.
     *
     * @param name words with dots between them, as in {@code rpc.resources.slots.used}
     * @param unit null for a plain number
     */
    record Id(
            String name, Map<String, String> tags, @Nullable String unit, String description) {}

    /** A live histogram. All of one name have the same edges, in every process, so that they add up. */
    interface Histogram {

        /** Returns the buckets' upper edges, in ascending order. One more bucket has the values above them all. */
        double[] edges();

        /** Returns all that has been recorded since startup. */
        Contents total();

        /** Returns the percentiles of the last minute. */
        Distribution lastMinute();
    }

    /** What a histogram held at one moment. */
    interface Contents {

        /** Returns how many values there were. */
        long count();

        /** Returns the sum of the values. */
        double sum();

        /** Returns how many values were at most each of the {@link Histogram#edges}. */
        long[] countsAtMostEdges();
    }
}
