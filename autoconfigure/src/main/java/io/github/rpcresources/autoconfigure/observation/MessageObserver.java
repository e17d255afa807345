package io.github.rpcresources.autoconfigure.observation;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Does for one stream's messages what Micrometer's interceptor would: an event for each, and a scope around some. */
final class MessageObserver {
    private final ObservationRegistry registry;
    private final Observation observation;
    private final Runnable onSent;
    private final Runnable onReceived;
    private final boolean scopesAreHeard;

    /** Only one direction of a call is scoped, and gRPC passes its messages one at a time. */
    private Observation.@Nullable Scope reusableScope;

    private Observation.@Nullable Scope outerOfReusableScope;

    /** @param scopesAreHeard whether a handler must be told of each scope that opens and closes */
    MessageObserver(
            ObservationRegistry registry,
            Observation observation,
            Runnable onSent,
            Runnable onReceived,
            boolean scopesAreHeard) {
        this.registry = registry;
        this.observation = observation;
        this.onSent = onSent;
        this.onReceived = onReceived;
        this.scopesAreHeard = scopesAreHeard;
    }

    void sent() {
        onSent.run();
    }

    void received() {
        onReceived.run();
    }

    /**
     * Passes the message on with the observation current. A scope holds only its observation and the scope outside it,
     * so if no handler listens, the last one serves again wherever that outer scope is the same.
     */
    <T> void passInScope(T message, Consumer<T> next) {
        Observation.Scope outer = registry.getCurrentObservationScope();
        if (reusableScope == null || outer != outerOfReusableScope) {
            passInNewScope(message, next, outer);
            return;
        }
        registry.setCurrentObservationScope(reusableScope);
        try {
            next.accept(message);
        } finally {
            registry.setCurrentObservationScope(outer);
        }
    }

    private <T> void passInNewScope(T message, Consumer<T> next, Observation.@Nullable Scope outer) {
        try (Observation.Scope scope = observation.openScope()) {
            if (!scopesAreHeard) {
                reusableScope = scope;
                outerOfReusableScope = outer;
            }
            next.accept(message);
        }
    }

    void failed(Throwable error) {
        observation.error(error);
    }
}
