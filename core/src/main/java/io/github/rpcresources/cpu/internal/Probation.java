package io.github.rpcresources.cpu.internal;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * How long a name must have been in use to get a share of its own. Any thread may use it, with no lock.
 *
 * <p>A new share starts ahead of all others, so a caller that kept changing its name would always be served first. Each
 * name that passes therefore lengthens the probation, and time shortens it again. While new names are rare it is nothing.
 * Otherwise short-lived ones pass at one in two seconds, and a name that outlives them passes before they do.
 */
final class Probation {
    static final long LONGEST_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** After a calm spell, this many names pass at once. */
    static final int FREE_NAMES = 2;

    private static final long SHORTEST_NANOS = (1 - FREE_NAMES) * LONGEST_NANOS;

    /** The probation is the time that is left until then. */
    private final AtomicLong overAtNanos;

    Probation(long now) {
        this.overAtNanos = new AtomicLong(now + SHORTEST_NANOS);
    }

    /** Returns whether a name that was first seen then passes now, and if so counts it. */
    boolean pass(long firstSeenNanos, long now) {
        long overAt = overAtNanos.get();
        long lengthNanos = Math.max(overAt - now, SHORTEST_NANOS);
        if (now - firstSeenNanos < Math.min(lengthNanos, LONGEST_NANOS)) {
            return false;
        }
        return overAtNanos.compareAndSet(overAt, now + Math.min(lengthNanos + LONGEST_NANOS, LONGEST_NANOS));
    }
}
