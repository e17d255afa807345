package io.github.rpcresources.spi;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What an operator may do to a running server, apart from changing its settings. The caller checks who may. */
public interface Control {

    /**
     * Samples stacks for that long, on the calling thread.
     *
     * @param owner the method, route, task group, scope or thread pool whose stacks to keep, or null for all
     * @param shuttingDown once it is true the profile ends early, with the samples that it has
     */
    Profile profile(Duration duration, @Nullable String owner, BooleanSupplier shuttingDown) throws ControlException;

    /** Cancels a call by its id in {@link io.github.rpcresources.cpu.CpuSnapshot#runningCalls}, and returns its method. */
    String cancel(String id) throws ControlException;
}
