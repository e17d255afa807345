package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.spi.Facts;
import java.util.Map;

/** Whether the process has CPU to spare. Every suggestion to raise a limit passes through {@link #allow}. */
enum SpareCpu {
    SOME,
    DOUBTFUL,
    NONE;

    /** The share of its cores at which a process or a thread is saturated. */
    static final double SATURATED = 0.85;

    private static final int SECONDS_FOR_DOUBT = 3;
    private static final int SECONDS_FOR_CERTAINTY = 9;

    /**
     * Counts the saturated seconds of the last minute. An average would miss a flood that began ten seconds ago, and a share would
     * make much of the one busy second of a process that has just started.
     */
    static SpareCpu of(Facts facts) {
        var saturated = BusySeconds.of(
                facts.series().lastMinute(),
                CoreTotals.CPU_EACH_SECOND,
                CoreTotals.ALL,
                SATURATED * facts.cpu().availableCores());
        if (saturated.includeTheLast() && saturated.seconds() >= SECONDS_FOR_CERTAINTY) {
            return NONE;
        }
        return saturated.includeTheLast() || saturated.seconds() >= SECONDS_FOR_DOUBT ? DOUBTFUL : SOME;
    }

    /** Returns advice to raise a limit, or what to do instead. */
    Advice advise(String subject, String finding, String raiseALimit, Map<String, String> settings) {
        return new Advice(subject, finding, allow(raiseALimit), this == SOME ? settings : Map.of());
    }

    /** Returns the suggestion, or what to do instead if the CPU could not serve a higher limit. */
    String allow(String raiseALimit) {
        return switch (this) {
            case SOME -> raiseALimit;
            case DOUBTFUL ->
                "The CPU was saturated for part of the last minute, when a higher limit would not have helped. Look again once it has settled.";
            case NONE ->
                "The CPU is saturated, so a higher limit would only slow everything down. Add instances or cores, or make the costliest methods cheaper.";
        };
    }
}
