package io.github.rpcresources.time.internal;

import io.github.rpcresources.time.TimeKind;
import org.jspecify.annotations.Nullable;

/** What some of a call's time went to. The fields mean what those of a {@link io.github.rpcresources.time.WaitedFor} do. */
public record Cause(
        TimeKind kind, @Nullable String name, @Nullable String holder) {
    public static Cause of(TimeKind kind) {
        return new Cause(kind, null, null);
    }

    public static Cause of(TimeKind kind, @Nullable String name) {
        return new Cause(kind, name, null);
    }

    /** Returns whether the call is in line for something that other calls have, as opposed to being served by it. */
    public static boolean isQueueing(TimeKind kind) {
        return switch (kind) {
            case EXECUTOR, SLOT, CORE, LOCK, POOL -> true;
            case CPU, GC, OUTGOING, READER, CAP, IO, SLEEP, OTHER -> false;
        };
    }

    Cause unnamed() {
        return of(kind);
    }
}
