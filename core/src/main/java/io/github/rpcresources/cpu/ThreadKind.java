package io.github.rpcresources.cpu;

/** What a pool of threads is for. */
public enum ThreadKind {
    /** The garbage collector. */
    GC,
    /** The just-in-time compilers. */
    JIT,
    /** The JVM's other threads. */
    JVM,
    /** The app's threads, and those of its libraries. */
    APP
}
