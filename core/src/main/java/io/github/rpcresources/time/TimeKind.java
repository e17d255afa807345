package io.github.rpcresources.time;

/** What a call was doing, or waiting for. The first three, {@link #GC}, {@link #OUTGOING}, {@link #READER} and {@link #CAP} are measured, and the rest are sampled. */
public enum TimeKind {
    /** Waiting for a thread, or for a carrier of virtual threads. */
    EXECUTOR,
    /** Waiting for a slot, of the server's pool or of the app's own. */
    SLOT,
    /** Computing. */
    CPU,
    /** Ready to compute, and waiting for a core. */
    CORE,
    /** Paused by the garbage collector. */
    GC,
    /** Waiting for a gRPC call that it made. */
    OUTGOING,
    /** Waiting for its client to read what it has sent. */
    READER,
    /** Waiting, as an open stream, for its caller to be within its caps again. */
    CAP,
    /** Waiting for a monitor or a {@code java.util.concurrent} lock. */
    LOCK,
    /** Waiting for a connection pool or a semaphore. */
    POOL,
    /** In a socket or a file. */
    IO,
    /** In {@code Thread.sleep}. */
    SLEEP,
    /** Waiting for anything else, or with no thread to look at. */
    OTHER
}
