package io.github.rpcresources.util.internal;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * How long the garbage collector has paused the app, cheaply enough to read at the start and the end of every call.
 *
 * <p>Asking the JVM costs a native call for each collector. So the answer is kept in a weak reference to a new object, which the
 * next collection clears. A collection may now and then spare it, which {@link #reread} makes good. Any thread may use it.
 */
final class GcClock {
    /** ZGC and Shenandoah report their concurrent cycles beside their pauses. */
    private final List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(collector -> !collector.getName().endsWith("Cycles"))
            .toList();

    private volatile Reading reading = new Reading(askJvm());

    private static final class Reading extends WeakReference<Object> {
        final long nanos;

        Reading(long nanos) {
            super(new Object());
            this.nanos = nanos;
        }
    }

    long pausedNanos() {
        if (reading.refersTo(null)) {
            reread();
        }
        return reading.nanos;
    }

    void reread() {
        try {
            reading = new Reading(askJvm());
        } catch (OutOfMemoryError full) {
            // The last reading stands. The caller may be ending a call, and must finish.
        }
    }

    private long askJvm() {
        long millis = 0;
        for (GarbageCollectorMXBean collector : collectors) {
            millis += Math.max(0, collector.getCollectionTime());
        }
        return TimeUnit.MILLISECONDS.toNanos(millis);
    }
}
