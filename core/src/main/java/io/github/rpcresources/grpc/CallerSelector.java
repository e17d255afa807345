package io.github.rpcresources.grpc;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.spi.WarnOnce;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import org.jspecify.annotations.Nullable;

/** Names a call's caller: by the app's own rule if there is one, and otherwise by a request header. */
final class CallerSelector {
    private final Metadata.@Nullable Key<String> header;
    private final @Nullable CallerResolver resolver;
    private final WarnOnce resolverFailed = new WarnOnce(CallerResolver.class);

    CallerSelector(Engine engine, @Nullable CallerResolver resolver) {
        String name = resolver == null ? engine.callerHeader() : null;
        this.header = name == null ? null : Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
        this.resolver = resolver;
        if (resolver != null) {
            engine.calls().nameCallers();
            engine.wiring().noteCallerResolver();
        }
    }

    /** Names the caller of a call that has not been authenticated yet. */
    void atStart(ActiveCall active, Metadata headers) {
        active.setCaller(header == null ? null : headers.get(header));
    }

    void afterAuthentication(ActiveCall active, ServerCall<?, ?> call, Metadata headers) {
        if (resolver == null) {
            return;
        }
        try {
            active.setCaller(resolver.resolve(call, headers));
        } catch (RuntimeException e) {
            resolverFailed.warn("The CallerResolver failed, so calls have no caller's name when it does", e);
        }
    }
}
