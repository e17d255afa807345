package io.github.rpcresources.grpc;

import io.github.rpcresources.async.internal.CoroutineWorkContext;
import io.github.rpcresources.call.internal.ActiveCall;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.kotlin.CoroutineContextServerInterceptor;
import kotlin.coroutines.CoroutineContext;

/** Adds a call's account to the context in which grpc-kotlin starts its coroutine. Load it only if the app has grpc-kotlin. */
final class CoroutineAccounting extends CoroutineContextServerInterceptor {
    private final ActiveCall active;

    private CoroutineAccounting(ActiveCall active) {
        this.active = active;
    }

    static <Q, R> ServerCallHandler<Q, R> around(ServerCallHandler<Q, R> next, ActiveCall active) {
        return (call, headers) -> new CoroutineAccounting(active).interceptCall(call, headers, next);
    }

    @Override
    public CoroutineContext coroutineContext(ServerCall<?, ?> call, Metadata headers) {
        return new CoroutineWorkContext(active.workContext());
    }
}
