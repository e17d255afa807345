package io.github.rpcresources.util.internal;

import io.github.rpcresources.spi.WarnOnce;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * What a thread of ours does about a throw: it says so once, and goes on.
 *
 * <p>This has to work while the heap is full, when even the first use of a string literal or a lambda throws. So the
 * message is given beforehand, and so should the round be.
 */
public final class Recovery {
    /** How long to wait before trying again. An attempt on a full heap costs a collection. */
    public static final long PAUSE_NANOS = 20_000_000;

    private final WarnOnce log;
    private final String message;

    public Recovery(Class<?> source, String message) {
        this.log = new WarnOnce(source);
        this.message = message;
    }

    /** Logs the first failure. Never throws. */
    public void note(Throwable failure) {
        log.warn(message, failure);
    }

    /** Runs rounds until one returns false. A round that throws is followed by another, after a pause. */
    public void repeat(BooleanSupplier round) {
        boolean failed = false;
        while (true) {
            try {
                if (failed) {
                    failed = false;
                    LockSupport.parkNanos(PAUSE_NANOS);
                }
                if (!round.getAsBoolean()) {
                    return;
                }
            } catch (Throwable failure) {
                failed = true;
                note(failure);
            }
        }
    }

    /** Runs a task, and {@linkplain #reportUncaught reports} what it throws. */
    public static void runAndReport(Runnable task) {
        try {
            task.run();
        } catch (Throwable thrown) {
            reportUncaught(thrown);
        }
    }

    /** Reports what the app's code threw as if it had ended the calling thread, which lives on. */
    public static void reportUncaught(Throwable thrown) {
        try {
            Thread thread = Thread.currentThread();
            thread.getUncaughtExceptionHandler().uncaughtException(thread, thrown);
        } catch (Throwable ignored) {
            // The JVM ignores what a handler throws, too.
        }
    }
}
