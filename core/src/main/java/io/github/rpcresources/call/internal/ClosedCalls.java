package io.github.rpcresources.call.internal;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finishes the calls whose last callback never comes, as when the app's executor rejects it. A call is here from the
 * close of its stream until that callback, or for two rounds of the sampler. Only figures depend on this: the slot went
 * back with the stream.
 */
public final class ClosedCalls {
    /** Each call, and whether the sampler has seen it before. */
    private final Map<ActiveCall, Boolean> calls = new ConcurrentHashMap<>();

    public void add(ActiveCall call) {
        calls.put(call, false);
    }

    public void remove(ActiveCall call) {
        calls.remove(call);
    }

    public void tick() {
        calls.forEach((call, seen) -> {
            if (seen) {
                call.finish();
                calls.remove(call);
            } else {
                calls.replace(call, true);
            }
        });
    }
}
