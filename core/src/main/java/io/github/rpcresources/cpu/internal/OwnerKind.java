package io.github.rpcresources.cpu.internal;

/** The whole process, and the parts of its CPU that have a name. No CPU is in two parts. */
public enum OwnerKind {
    PROCESS,
    METHODS,
    ROUTES,
    JOBS,
    TASKS,
    SCOPES,
    TRANSPORT,
    GC,
    JIT,
    JVM,
    APP
}
