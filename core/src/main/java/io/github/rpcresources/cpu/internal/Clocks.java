package io.github.rpcresources.cpu.internal;

import java.util.List;

/** The clocks that the ledger reads. A reading that is not to be had is negative, or throws. */
public interface Clocks {
    long nanoTime();

    /** Returns the calling thread's CPU time. This is a system call, some twenty times dearer than the others. */
    long threadCpuNanos();

    long threadCpuNanos(Thread thread);

    long threadAllocatedBytes();

    long threadAllocatedBytes(Thread thread);

    long processCpuNanos();

    /** Returns the CPUs that the process may use, which a container's quota can make fractional. */
    double availableCores();

    /** Lets {@link #availableCores} follow a quota that has changed. It may read files. */
    default void rereadAvailableCores() {}

    /** Returns the JVM's threads that Java code cannot see, or none if the system does not tell. It may read files. */
    default List<HiddenThreads.Reading> hiddenThreads() {
        return List.of();
    }
}
