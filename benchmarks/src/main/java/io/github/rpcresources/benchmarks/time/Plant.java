package io.github.rpcresources.benchmarks.time;

import io.github.rpcresources.time.TimeKind;
import java.util.List;

/** A cause of slowness that is planted in a method of its own. */
enum Plant {
    MONITOR("A monitor", 10, TimeKind.LOCK),
    HIKARI("Hikari", 30, TimeKind.POOL),
    SLOW_QUERY("A slow query", 20, TimeKind.IO),
    DOWNSTREAM("A gRPC downstream", 20, TimeKind.OUTGOING),
    SMALL_EXECUTOR("A small executor", 50, TimeKind.EXECUTOR),
    GC("GC pauses", 20, TimeKind.GC),
    NEIGHBOUR("A neighbour on the same core", 8, TimeKind.CORE),
    TWO_CAUSES("A monitor and a slow query", 20, TimeKind.LOCK, TimeKind.IO);

    final String title;
    final int callsPerSecond;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    final List<TimeKind> kinds;

    Plant(String title, int callsPerSecond, TimeKind... kinds) {
        this.title = title;
        this.callsPerSecond = callsPerSecond;
        this.kinds = List.of(kinds);
    }
}
