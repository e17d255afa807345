package io.github.rpcresources.compat.internal;

import io.github.rpcresources.spi.Probe;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.Optional;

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

    /** Returns the name of the carrier that runs a virtual thread now, or an empty text. */
    public static String carrierName(Thread virtual) {
        String text = virtual.toString();
        int at = text.indexOf('@', text.lastIndexOf("]/") + 1);
        return at < 0 ? "" : text.substring(at + 1);
    }
}
