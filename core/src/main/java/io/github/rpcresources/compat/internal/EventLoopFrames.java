package io.github.rpcresources.compat.internal;

import io.github.rpcresources.spi.Probe;
import java.util.ArrayList;
import java.util.List;

/** Knows an event loop by the frames on its stack. Netty's API cannot be called, since it may be shaded. */
public final class EventLoopFrames {
    static final String LOOP = "netty.util.concurrent.SingleThreadEventExecutor";

    static final Probe<List<Class<?>>> PROBE = Probe.of(
            "Netty",
            "The CPU of gRPC's event loops will show as a thread pool's, and no method will have a share of it",
            EventLoopFrames::findLoops);

    private EventLoopFrames() {}

    private static List<Class<?>> findLoops() throws ClassNotFoundException {
        List<Class<?>> loops = new ArrayList<>();
        for (String shading : NettyShadings.present()) {
            loops.add(Reflection.type(shading + "io." + LOOP));
        }
        return loops;
    }

    /** It walks the stack, so ask once for each thread. */
    public static boolean areOnThisStack() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().contains(LOOP)));
    }
}
