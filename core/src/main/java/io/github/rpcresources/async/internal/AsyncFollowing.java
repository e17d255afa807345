package io.github.rpcresources.async.internal;

import static io.github.rpcresources.compat.internal.Compatibility.isPresent;

import io.github.rpcresources.cpu.internal.Ledger;

/** Knows which async libraries are followed. It loads no class that needs one of them unless the app has it. */
public final class AsyncFollowing {
    private final boolean grpcKotlin;
    private final Runnable unhookReactor;

    public AsyncFollowing(Ledger ledger, boolean enabled) {
        this.grpcKotlin = enabled
                && isPresent("kotlinx.coroutines.ThreadContextElement")
                && isPresent("io.grpc.kotlin.CoroutineContextServerInterceptor");
        this.unhookReactor =
                enabled && isPresent("reactor.core.publisher.Hooks") ? ReactorHooks.install(ledger) : () -> {};
    }

    public boolean followsGrpcKotlin() {
        return grpcKotlin;
    }

    public void close() {
        unhookReactor.run();
    }
}
