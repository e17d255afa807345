package io.github.rpcresources.call.internal;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a checkpoint throws in the work of a call that nobody waits for any more. It is no failure of that work. */
public final class CallStoppedException extends CancellationException {
    private static final long serialVersionUID = 1L;

    CallStoppedException(String message) {
        super(message);
    }

    /** Returns whether this is what was thrown, or what caused it, as when a handler waits for a task that was stopped. */
    public static boolean caused(@Nullable Throwable thrown) {
        return Stream.iterate(
                        thrown, Objects::nonNull, cause -> requireNonNull(cause).getCause())
                .limit(10)
                .anyMatch(CallStoppedException.class::isInstance);
    }
}
