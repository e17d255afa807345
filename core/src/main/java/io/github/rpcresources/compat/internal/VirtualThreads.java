package io.github.rpcresources.compat.internal;

import io.github.rpcresources.spi.Probe;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.function.IntSupplier;

/**
 * Reads virtual threads. The JDK names a thread's carrier only in its text. A probe of that would start carriers in an
 * app that has no use for them, so the sampler tries it on the app's first virtual thread, and warns then.
 */
public final class VirtualThreads {
    /** The method is public, and came with Java 19. */
    static final Probe<Optional<Method>> PROBE = Probe.of(
            "Java",
            "The work of virtual threads will not be measured",
            () -> Runtime.version().feature() < 19
                    ? Optional.empty()
                    : Optional.of(Thread.class.getMethod("isVirtual")));

    private VirtualThreads() {}

    public static boolean isVirtual(Thread thread) {
        Optional<Method> isVirtual = Objects.requireNonNullElse(PROBE.found(), Optional.empty());
        return isVirtual.isPresent() && Boolean.TRUE.equals(Reflection.invoke(isVirtual.get(), thread));
    }

    /**
     * Returns a count of the virtual threads that wait for a carrier. Call it on a virtual thread, so that there is a carrier
     * to lead to their pool. With a scheduler of another kind, the count stays 0.
     */
    public static IntSupplier waitingForCarriers() {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        var threads = new Thread[2 * root.activeCount() + 16];
        root.enumerate(threads);
        for (Thread thread : threads) {
            if (thread instanceof ForkJoinWorkerThread worker
                    && thread.getClass().getName().equals("jdk.internal.misc.CarrierThread")) {
                ForkJoinPool scheduler = worker.getPool();
                return () -> scheduler.getQueuedSubmissionCount() + (int) scheduler.getQueuedTaskCount();
            }
        }
        return () -> 0;
    }

    /** Returns whether this is a virtual thread that waits, and has not left its carrier to do so. */
    public static boolean isWaitingOnItsCarrier(Thread thread) {
        if (!isVirtual(thread)) {
            return false;
        }
        String text = thread.toString();
        return text.indexOf("waiting@", text.lastIndexOf("]/") + 1) >= 0;
    }

    /** Returns the name of the carrier that runs a virtual thread now, or an empty text. */
    public static String carrierName(Thread virtual) {
        String text = virtual.toString();
        int at = text.indexOf('@', text.lastIndexOf("]/") + 1);
        return at < 0 ? "" : text.substring(at + 1);
    }
}
