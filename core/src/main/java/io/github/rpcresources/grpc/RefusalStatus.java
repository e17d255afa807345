package io.github.rpcresources.grpc;

import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.spi.CapRefusal;
import io.github.rpcresources.spi.Configuration;
import io.github.rpcresources.spi.Names;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Tells a client that its call was refused, and by whom: services pass statuses on, so the reader may be several hops
 * away.
 */
record RefusalStatus(
        Configuration configuration,
        boolean pushback,
        @Nullable String serverName) {
    RefusalStatus withPushback(boolean enabled) {
        return new RefusalStatus(configuration, enabled, serverName);
    }

    RefusalStatus withServerName(String name) {
        return new RefusalStatus(configuration, pushback, name.isBlank() ? null : Names.clean(name.strip()));
    }

    /** Returns the call's method, and this server's name if it has one. */
    String where(ServerCall<?, ?> call) {
        String method = Names.clean(call.getMethodDescriptor().getFullMethodName());
        return serverName == null ? method : method + " on " + serverName;
    }

    /** Call it in the call's context. */
    void close(ServerCall<?, ?> call, RefusalReason reason) {
        String where = where(call);
        Metadata trailers = new Metadata();
        if (reason == RefusalReason.SHUTDOWN) {
            // No pushback: this server is not coming back, and the client should try another at once.
            call.close(Status.UNAVAILABLE.withDescription("The server is shutting down (" + where + ")"), trailers);
            return;
        }
        if (pushback && reason != RefusalReason.DEADLINE) {
            long usualMillis = usualWaitMillis();
            addPushback(trailers, usualMillis / 2, usualMillis);
        }
        call.close(
                Status.RESOURCE_EXHAUSTED.withDescription(
                        "The server has no slot for this call: " + reason.key() + " (" + where + ")"),
                trailers);
    }

    /** Likewise, for a call past its caller's cap. That says when to retry whatever the settings, since only the server can know. */
    void close(ServerCall<?, ?> call, CapRefusal refusal) {
        Metadata trailers = new Metadata();
        addPushback(trailers, refusal.retryAfterMillis(), refusal.retryAfterMillis() / 2 + 1);
        call.close(Status.RESOURCE_EXHAUSTED.withDescription(refusal.describe() + " (" + where(call) + ")"), trailers);
    }

    /** Returns about when today's queue will be gone. */
    private long usualWaitMillis() {
        Duration maxWait = configuration.settings().general().get(PoolSettings.MAX_WAIT);
        return Math.min(Math.max(maxWait.toMillis(), 100), 5000);
    }

    /**
     * The wait is spread, so that refused clients do not come back together. A client that was told to wait past its deadline would sit
     * that out, and never hear why its call failed.
     */
    private static void addPushback(Metadata trailers, long leastMillis, long spreadMillis) {
        long millis = leastMillis + ThreadLocalRandom.current().nextLong(spreadMillis);
        Deadline deadline = Context.current().getDeadline();
        if (deadline == null || millis < deadline.timeRemaining(TimeUnit.MILLISECONDS)) {
            Pushback.add(trailers, millis);
        }
    }
}
