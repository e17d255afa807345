package io.github.rpcresources.batching.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One thread's open explicit batches, and the streams whose messages they hold. Any thread may end them. */
public final class WriteBatchScope {
    private static final ThreadLocal<@Nullable WriteBatchScope> CURRENT = new ThreadLocal<>();

    /** Spares each send a thread-local look-up. A plain field will do: a thread that has a hold wrote it itself. */
    private static boolean everUsed;

    @GuardedBy("this")
    private final Set<Outbox> outboxes = new LinkedHashSet<>();

    @GuardedBy("this")
    private int depth = 1;

    private volatile boolean ended;

    private WriteBatchScope() {}

    public static WriteBatchScope enter() {
        everUsed = true;
        WriteBatchScope hold = CURRENT.get();
        if (hold == null || !hold.nest()) {
            hold = new WriteBatchScope();
            CURRENT.set(hold);
        }
        return hold;
    }

    static @Nullable WriteBatchScope current() {
        WriteBatchScope hold = everUsed ? CURRENT.get() : null;
        return hold == null || hold.ended ? null : hold;
    }

    private synchronized boolean nest() {
        depth++;
        return !ended;
    }

    /** Returns whether the outbox will be flushed when this hold ends, which is false if it already has. */
    synchronized boolean keep(Outbox outbox) {
        if (!ended) {
            outboxes.add(outbox);
        }
        return !ended;
    }

    public void exit() {
        List<Outbox> held;
        synchronized (this) {
            if (--depth > 0) {
                return;
            }
            ended = true;
            held = List.copyOf(outboxes);
            outboxes.clear();
        }
        if (CURRENT.get() == this) {
            CURRENT.remove();
        }
        held.forEach(outbox -> outbox.flush(FlushCause.EXPLICIT));
    }
}
