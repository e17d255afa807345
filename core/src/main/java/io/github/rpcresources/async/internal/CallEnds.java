package io.github.rpcresources.async.internal;

import io.github.rpcresources.compat.internal.Compatibility;
import io.grpc.Context;
import java.util.function.BooleanSupplier;

/** Tells when an RPC has ended with no help from the ledger. It loads nothing of grpc-java unless the app has it. */
public final class CallEnds {
    private static final boolean HAS_GRPC = Compatibility.isPresent("io.grpc.Context");

    private CallEnds() {}

    /** Returns whether the RPC that this thread is in has ended. Outside one that is never so. */
    public static BooleanSupplier ofThisThread() {
        return HAS_GRPC ? InGrpc.ended() : () -> false;
    }

    private static final class InGrpc {
        /** grpc-java cancels a call's context however the call ends. */
        static BooleanSupplier ended() {
            return Context.current()::isCancelled;
        }
    }
}
