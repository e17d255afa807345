package io.github.rpcresources.compat.internal;

import io.github.rpcresources.spi.Probe;
import io.grpc.Context;
import io.grpc.Context.CancellableContext;
import java.lang.reflect.Field;
import java.util.Objects;

/**
 * Finds the means to cancel the context that grpc-java has made for a call, which {@link Context#current} keeps back. The
 * public way is to give every call a parent that can be cancelled, at a fifth of all that measuring allocates.
 */
public final class CancellableContexts {
    static final Probe<Field> PROBE = Probe.of(
            "grpc-java",
            "Each call will allocate about 200 bytes more",
            () -> Reflection.field(Context.class, "cancellableAncestor", CancellableContext.class));

    private CancellableContexts() {}

    public static boolean canBeFound() {
        return PROBE.found() != null;
    }

    /** Returns the context itself if it can be cancelled, and otherwise the nearest one above it, which must exist. */
    public static CancellableContext nearest(Context context) {
        return context instanceof CancellableContext itself
                ? itself
                : (CancellableContext) Reflection.get(Objects.requireNonNull(PROBE.found()), context);
    }
}
