package io.github.rpcresources.spi;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What an operator may do to a running server, apart from changing its settings. The caller checks who may. */
public interface Control {

    /**
     * Samples stacks for that long, on the calling thread.
     *
     * @param owner the method, route, job, task group, scope or thread pool whose stacks to keep, or null for all. A wall
     *     profile is of calls, and so takes only the first three
     * @param shuttingDown once it is true the profile ends early, with the samples that it has
     */
    Profile profile(Profile.Mode mode, Duration duration, @Nullable String owner, BooleanSupplier shuttingDown)
            throws ControlException;

    /** Cancels a call by its id in {@link io.github.rpcresources.cpu.CpuSnapshot#runningCalls}, and returns its method. */
    String cancel(String id) throws ControlException;
}
