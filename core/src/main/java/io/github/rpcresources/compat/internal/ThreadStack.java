package io.github.rpcresources.compat.internal;

import java.lang.management.ManagementFactory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A thread's frames at one moment, and what the classes in them say that it is waiting in. Those are known by name alone, so none of
 * their libraries is needed. If one renames a class, its waits are no longer recognised, and nothing else changes.
 *
 * @param frames innermost first
 */
public record ThreadStack(List<StackTraceElement> frames) {
    public static final String HIKARI = "HikariCP";

    /** Frames further out belong to whoever called the app, and say nothing of this wait. */
    private static final int INNERMOST_FRAMES = 24;

    private static final int MANY_THREADS = 2000;

    private static final List<String> JDK = List.of("java.", "jdk.", "sun.", "com.sun.");

    /** What a thread can be recognised to wait in. */
    public enum Place {
        LOCK,
        POOL,
        OUTGOING,
        IO,
        SLEEP
    }

    /**
     * A frame whose class begins with one of the prefixes means this place.
     *
     * @param pool the library's name, for a pool of connections
     */
    public record Sign(Place place, @Nullable String pool, List<String> prefixes) {
        Sign(Place place, @Nullable String pool, String... prefixes) {
            this(place, pool, List.of(prefixes));
        }
    }

    private static final Sign SLEEP = new Sign(Place.SLEEP, null);

    private static final List<Sign> SIGNS = List.of(
            new Sign(
                    Place.LOCK,
                    null,
                    "java.util.concurrent.locks.ReentrantLock",
                    "java.util.concurrent.locks.ReentrantReadWriteLock",
                    "java.util.concurrent.locks.StampedLock"),
            new Sign(Place.POOL, null, "java.util.concurrent.Semaphore"),
            new Sign(Place.POOL, HIKARI, "com.zaxxer.hikari.util.ConcurrentBag"),
            new Sign(Place.POOL, "Tomcat JDBC", "org.apache.tomcat.jdbc.pool.ConnectionPool"),
            new Sign(Place.POOL, "Commons Pool", "org.apache.commons.pool2.impl."),
            new Sign(Place.POOL, "c3p0", "com.mchange.v2.resourcepool."),
            new Sign(Place.POOL, "Druid", "com.alibaba.druid.pool.DruidDataSource"),
            new Sign(Place.POOL, "MongoDB", "com.mongodb.internal.connection.ConcurrentPool"),
            new Sign(
                    Place.POOL,
                    "Apache HttpClient",
                    "org.apache.hc.core5.pool.",
                    "org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager",
                    "org.apache.http.pool."),
            new Sign(Place.OUTGOING, null, "io.grpc.stub.ClientCalls", "io.grpc.stub.BlockingClientCall"),
            new Sign(
                    Place.IO,
                    null,
                    "sun.nio.ch.",
                    "sun.nio.fs.",
                    "java.io.File",
                    "java.io.RandomAccessFile",
                    "java.net.InetAddress",
                    // These wait while a thread of their own is in the socket.
                    "jdk.internal.net.http.",
                    "org.springframework.http.client.",
                    "org.apache.tomcat.util.net.NioEndpoint",
                    "org.eclipse.jetty.util.Blocker",
                    "okhttp3.internal.http2.",
                    "io.lettuce.core.protocol."));

    /** This pauses the thread for a moment, and perhaps {@linkplain #pausesEveryThread all others}. */
    public static ThreadStack of(Thread thread) {
        return new ThreadStack(List.of(thread.getStackTrace()));
    }

    /** Returns whether taking one is a safepoint, as it is before Java 21. */
    public static boolean pausesEveryThread() {
        return Runtime.version().feature() < 21;
    }

    /** Returns whether taking one now would pause the app for long. That pause grows with the number of threads. */
    public static boolean isDisruptive() {
        return pausesEveryThread() && ManagementFactory.getThreadMXBean().getThreadCount() > MANY_THREADS;
    }

    /** Returns the innermost sign, if there is any. */
    public @Nullable Sign sign() {
        for (StackTraceElement frame : frames.subList(0, Math.min(frames.size(), INNERMOST_FRAMES))) {
            if (frame.getClassName().startsWith("java.lang.")
                    && frame.getMethodName().startsWith("sleep")) {
                return SLEEP;
            }
            for (Sign sign : SIGNS) {
                if (isIn(sign.prefixes, frame)) {
                    return sign;
                }
            }
        }
        return null;
    }

    /** Returns the innermost frame of the app or of one of its libraries. */
    public @Nullable StackTraceElement firstOutsideJdk() {
        return frames.stream().filter(frame -> !isIn(JDK, frame)).findFirst().orElse(null);
    }

    private static boolean isIn(List<String> prefixes, StackTraceElement frame) {
        return prefixes.stream().anyMatch(frame.getClassName()::startsWith);
    }
}
