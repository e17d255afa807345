package io.github.rpcresources.spi;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One warning for a fault that may repeat on every call. */
public final class WarnOnce {
    private final Logger logger;

    /** Not an {@code AtomicBoolean}, whose first use allocates. */
    private final AtomicInteger warned = new AtomicInteger();

    /** Logs under the name of a public type, which users can rely on in their logging configuration. */
    public WarnOnce(Class<?> source) {
        this(source.getName());
    }

    /** Logs under the name of a public package, for code that lies below every public type that it serves. */
    public WarnOnce(String loggerName) {
        this.logger = System.getLogger(loggerName);
    }

    /** Never throws. If the warning cannot be written, as when the heap is full, the next one is. */
    public void warn(String message, @Nullable Throwable cause) {
        if (warned.get() == 0 && warned.compareAndSet(0, 1)) {
            try {
                logger.log(Level.WARNING, message.concat(". This is logged once."), cause);
            } catch (Throwable notWritten) {
                warned.set(0);
            }
        }
    }
}
