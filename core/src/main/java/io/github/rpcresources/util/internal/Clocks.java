package io.github.rpcresources.util.internal;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The clocks of the process and its threads. A reading that is not to be had is negative, and none throws. */
public interface Clocks {
    long nanoTime();

    /** Returns the calling thread's CPU time. This is a system call, some twenty times dearer than the others. */
    long threadCpuNanos();

    long threadCpuNanos(Thread thread);

    long threadAllocatedBytes();

    long threadAllocatedBytes(Thread thread);

    long processCpuNanos();

    /** Returns how long the garbage collector has paused the app since startup. That costs about as much as reading a field. */
    default long gcPausedNanos() {
        return 0;
    }

    /** Makes sure that {@link #gcPausedNanos} has missed no pause. */
    default void rereadGcPauses() {}

    /** Returns the system's counts of how the process has been kept from the CPU. It may read files. */
    default CpuContention contention() {
        return CpuContention.UNKNOWN;
    }

    /** Returns the CPUs that the process may use, which a container's quota can make fractional. */
    double availableCores();

    /** Lets {@link #availableCores} follow a quota that has changed. It may read files. */
    default void rereadAvailableCores() {}

    /** Returns the folder in which the system shows every thread's clock, as Linux does, or null if there is none. */
    default @Nullable Path threadFolder() {
        return null;
    }
}
