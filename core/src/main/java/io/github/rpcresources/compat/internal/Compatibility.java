package io.github.rpcresources.compat.internal;

import io.github.rpcresources.spi.Probe;
import java.util.ArrayList;
import java.util.List;

/** Runs the probes. It loads no class that needs a library unless the app has that. */
public final class Compatibility {
    private Compatibility() {}

    /** Probes all that may be used at any time. Each probe runs once in a JVM. */
    public static List<Probe<?>> probeAtStartup(boolean followsAsync) {
        List<Probe<?>> probes =
                new ArrayList<>(List.of(VirtualThreads.PROBE, EventLoopFrames.PROBE, MessageStreams.PROBE));
        if (isPresent("io.grpc.internal.GrpcUtil")) {
            probes.add(HandlerLinks.PROBE);
            probes.add(CancellableContexts.PROBE);
            probes.add(CallExecutor.PROBE);
            probes.add(SendQueue.PROBE);
            probes.add(OutgoingStreams.PROBE);
            probes.add(EarlyTrailers.PROBE);
        }
        if (followsAsync && isPresent("reactor.core.publisher.Hooks")) {
            probes.add(ReactorSources.PROBE);
        }
        return List.copyOf(probes);
    }

    /** Probes what batching needs. That takes longer, so call it only once batching is wanted. */
    @SuppressWarnings("Convert2MethodRef") // That would link the class, and so fail, before the probe has begun.
    public static Probe<BatchingAccess> probeBatching() {
        return Probe.of("grpc-java", "Streams will not be batched", () -> new BatchingAccess());
    }

    /** Returns whether the app has a class, and does not initialize it. */
    public static boolean isPresent(String className) {
        try {
            Reflection.type(className);
            return true;
        } catch (ClassNotFoundException | LinkageError absent) {
            return false;
        }
    }
}
