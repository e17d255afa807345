package io.github.rpcresources.spi;

import io.github.rpcresources.time.OperationKind;
import io.github.rpcresources.time.TimeKind;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The last fifteen minutes, as a point for about every five seconds. */
public interface History {

    /** Returns the points that ended after that time, oldest first. */
    List<Point> since(Instant time);

    /** Returns when the history began. */
    Instant startedAt();

    /** Returns the time by the history's own clock, which never steps. */
    Instant now();

    /**
     * A few seconds of the process's life.
     *
     * @param time when they ended
     * @param seconds how long they were
     * @param cores those of the whole {@code process}, and of each part of its CPU that has a name, such as {@code gc}
     * @param methods the cores of the leading methods, most first
     * @param routes the same for routes
     * @param jobs the same for scheduled methods and listeners
     * @param calls how the calls went, for up to 20 operations: first those with faults, then those whose calls took most time
     */
    record Point(
            Instant time,
            double seconds,
            Map<String, Double> cores,
            Map<String, Double> methods,
            Map<String, Double> routes,
            List<Pool> pools,
            Map<String, Double> jobs,
            List<Calls> calls) {
        /**
         * One method's, route's or job's calls, in these seconds alone.
         *
         * @param closed refused ones apart
         * @param meanMicros the duration of those that closed, or null if none did. Likewise {@code p99Micros}
         * @param time the shares of their time, that of open calls included
         */
        public record Calls(
                OperationKind kind,
                String name,
                long closed,
                long failed,
                @Nullable Double meanMicros,
                @Nullable Double p99Micros,
                Map<TimeKind, Double> time) {}

        /**
         * One pool. The counts are of these seconds alone, and so are the percentiles, which are null if nothing arrived.
         *
         * @param limit as it stood at the end, or null if there was none
         * @param depth the 99th percentile of what arrivals found, or what there was at the end if that is more
         * @param waitMicros the 99th percentile
         * @param rejected leaves out a {@code tryAcquire} that found no slot free, which its caller expects
         */
        public record Pool(
                String name,
                @Nullable Integer limit,
                int depth,
                long arrivals,
                long waited,
                @Nullable Double waitMicros,
                long rejected) {}
    }
}
