package io.github.rpcresources.time.internal;

import io.github.rpcresources.compat.internal.ThreadStack;
import io.github.rpcresources.time.TimeKind;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Says what a thread is waiting for, and names it, from a {@link Sighting} and the stack that goes with that. Any thread may use it. */
public final class WaitFrames {
    private volatile Supplier<List<String>> exhaustedHikariPools = List::of;

    /** A stack shows a pool's class and not which pool it is, so this gives the names of those that threads now wait for. */
    public void nameHikariPoolsBy(Supplier<List<String>> exhausted) {
        exhaustedHikariPools = exhausted;
    }

    public Cause causeOf(Sighting sighting, ThreadStack stack) {
        TimeKind seen = sighting.plainCause().kind();
        ThreadStack.Sign sign = stack.sign();
        TimeKind kind = sign == null ? seen : kindOf(sign.place());
        if (sighting.isPlain() || (seen == TimeKind.CPU && kind != TimeKind.IO)) {
            return Cause.of(seen);
        }
        if (seen == TimeKind.LOCK || seen == TimeKind.IO) {
            return Cause.of(seen, waitingClassIn(stack));
        }
        if (sign != null && sign.pool() != null) {
            return Cause.of(kind, nameOf(sign.pool()));
        }
        // The class that waits for an outgoing call is the stub's helper, which says nothing.
        return Cause.of(kind, kind == TimeKind.OUTGOING ? null : waitingClassIn(stack));
    }

    private static TimeKind kindOf(ThreadStack.Place place) {
        return switch (place) {
            case LOCK -> TimeKind.LOCK;
            case POOL -> TimeKind.POOL;
            case OUTGOING -> TimeKind.OUTGOING;
            case IO -> TimeKind.IO;
            case SLEEP -> TimeKind.SLEEP;
        };
    }

    private String nameOf(String library) {
        List<String> pools = library.equals(ThreadStack.HIKARI) ? exhaustedHikariPools.get() : List.of();
        return pools.isEmpty() ? library : String.join(" or ", pools);
    }

    /** A nested class counts as the one around it. */
    private static @Nullable String waitingClassIn(ThreadStack stack) {
        StackTraceElement frame = stack.firstOutsideJdk();
        return frame == null ? null : frame.getClassName().split("\\$", 2)[0];
    }
}
