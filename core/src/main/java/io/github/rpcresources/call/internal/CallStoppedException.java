package io.github.rpcresources.call.internal;

import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** What a checkpoint throws in the work of a call that nobody waits for any more. It is no failure of that work. */
public final class CallStoppedException extends CancellationException {
    private static final long serialVersionUID = 1L;

    /** A chain of causes may be a circle. */
    private static final int MAX_CAUSES = 10;

    CallStoppedException(String message) {
        super(message);
    }

    /** Returns whether this is what was thrown, or what caused it, as when a handler waits for a task that was stopped. */
    public static boolean caused(@Nullable Throwable thrown) {
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++) {
            if (cause instanceof CallStoppedException) {
                return true;
            }
            cause = cause.getCause();
        }
        return false;
    }
}
