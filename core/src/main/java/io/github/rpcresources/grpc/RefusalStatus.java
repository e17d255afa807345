package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.slots.RefusalReason;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;

/** Tells a client that its call was refused. */
record RefusalStatus(Engine engine, boolean pushback) {
    private static final Metadata.Key<String> PUSHBACK =
            Metadata.Key.of("grpc-retry-pushback-ms", Metadata.ASCII_STRING_MARSHALLER);
    private static final Map<RefusalReason, Status> STATUSES = Arrays.stream(RefusalReason.values())
            .collect(Collectors.toUnmodifiableMap(reason -> reason, RefusalStatus::statusOf));

    private static Status statusOf(RefusalReason reason) {
        return reason == RefusalReason.SHUTDOWN
                ? Status.UNAVAILABLE.withDescription("The server is shutting down")
                : Status.RESOURCE_EXHAUSTED.withDescription("The server has no slot for this call: " + reason.key());
    }

    void close(ServerCall<?, ?> call, RefusalReason reason) {
        Metadata trailers = new Metadata();
        if (pushback) {
            // About when today's queue will be gone, spread so that refused clients do not come back together.
            long millis = Math.min(Math.max(engine.maxWait().toMillis(), 100), 5000);
            trailers.put(
                    PUSHBACK,
                    Long.toString(millis / 2 + ThreadLocalRandom.current().nextLong(millis)));
        }
        call.close(requireNonNull(STATUSES.get(reason)), trailers);
    }
}
