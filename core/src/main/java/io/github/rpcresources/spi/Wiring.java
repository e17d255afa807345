package io.github.rpcresources.spi;

import java.util.List;
import java.util.function.BooleanSupplier;

/** What has been wired to the library. Adapters note it here, so that advice can compare it with the settings. */
public interface Wiring {
    /** Notes that HTTP requests take slots, and whether a resolver names their callers. */
    void noteHttpAdmission(boolean hasCallerResolver);

    /** Notes how to tell whether any route has a limit. */
    void noteRouteLimits(BooleanSupplier anyLimit);

    /** Notes whether outgoing calls are to carry priorities, and the names of the channels whose calls are not. */
    void notePropagation(boolean on, List<String> except);

    /** Returns whether a gRPC server's builder has been wired, or any method has been declared or called. */
    boolean hasServer();

    /** Returns how many methods are known to be served, leaving out health and reflection. */
    long servedMethods();

    /** Returns whether outgoing calls are to carry priorities. It takes no lock. */
    boolean propagatesPriority();
}
