package io.github.rpcresources.grpc;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.spi.WarnOnce;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import org.jspecify.annotations.Nullable;

/** Chooses a call's priority from its method's, a request header and the app's own rule. */
final class PrioritySelector {
    private final Metadata.@Nullable Key<String> header;
    private final @Nullable PriorityResolver resolver;
    private final WarnOnce resolverFailed = new WarnOnce(PriorityResolver.class);

    PrioritySelector(Metadata.@Nullable Key<String> header, @Nullable PriorityResolver resolver) {
        this.header = header;
        this.resolver = resolver;
    }

    PrioritySelector withHeader(String name) {
        return new PrioritySelector(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER), resolver);
    }

    PrioritySelector withResolver(PriorityResolver appResolver) {
        return new PrioritySelector(header, appResolver);
    }

    void select(ActiveCall active, ServerCall<?, ?> call, Metadata headers) {
        String asked = header == null ? null : headers.get(header);
        if (asked != null) {
            active.setPriority(active.givenPriority(), asked);
        }
        if (resolver == null) {
            return;
        }
        try {
            active.setResolvedPriority(resolver.resolve(call, headers, active.priority()));
        } catch (RuntimeException e) {
            resolverFailed.warn("The PriorityResolver failed, so calls get their configured priority when it does", e);
        }
    }
}
