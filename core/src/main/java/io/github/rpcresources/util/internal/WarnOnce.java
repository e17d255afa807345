package io.github.rpcresources.util.internal;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One warning for a fault that may repeat on every call. */
public final class WarnOnce {
    private final Logger logger;
    private final AtomicBoolean warned = new AtomicBoolean();

    public WarnOnce(Class<?> source) {
        this.logger = System.getLogger(source.getName());
    }

    public void warn(String message, @Nullable Throwable cause) {
        if (!warned.get() && warned.compareAndSet(false, true)) {
            logger.log(Level.WARNING, message + ". This is logged once.", cause);
        }
    }
}
