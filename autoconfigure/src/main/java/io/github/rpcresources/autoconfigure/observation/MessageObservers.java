package io.github.rpcresources.autoconfigure.observation;

import io.github.rpcresources.autoconfigure.compat.MicrometerInternals;
import io.github.rpcresources.spi.WarnOnce;
import io.grpc.MethodDescriptor;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.grpc.GrpcObservationDocumentation.GrpcClientEvents;
import io.micrometer.core.instrument.binder.grpc.GrpcObservationDocumentation.GrpcServerEvents;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationHandler.CompositeObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Looks at the handlers of a stream's observation, once, and makes the cheapest observer that serves them all. */
final class MessageObservers {
    private final ObservationRegistry registry;
    private final Observation.Event sent;
    private final Observation.Event received;
    private final HandledStreams handled;
    private final Map<MeterRegistry, WatchedRegistry> meterRegistries = new ConcurrentHashMap<>();
    private final WarnOnce failed = new WarnOnce(FastObservationsAutoConfiguration.class);

    private MessageObservers(
            ObservationRegistry registry, Observation.Event sent, Observation.Event received, HandledStreams handled) {
        this.registry = registry;
        this.sent = sent;
        this.received = received;
        this.handled = handled;
    }

    static MessageObservers forServer(ObservationRegistry registry, HandledStreams handled) {
        return new MessageObservers(
                registry, GrpcServerEvents.MESSAGE_SENT, GrpcServerEvents.MESSAGE_RECEIVED, handled);
    }

    static MessageObservers forClient(ObservationRegistry registry, HandledStreams handled) {
        return new MessageObservers(
                registry, GrpcClientEvents.MESSAGE_SENT, GrpcClientEvents.MESSAGE_RECEIVED, handled);
    }

    @Nullable
    Observation current() {
        return registry.getCurrentObservation();
    }

    /** Returns an observer for the current observation, or null if its messages must go through Micrometer. */
    @Nullable
    MessageObserver forCurrentObservation(MethodDescriptor<?, ?> method) {
        try {
            Observation observation = registry.getCurrentObservation();
            return observation == null ? null : observer(observation, method.getFullMethodName());
        } catch (RuntimeException | LinkageError e) {
            failed.warn("A stream's observation is not as expected, so its messages are observed at full cost", e);
            return null;
        }
    }

    private MessageObserver observer(Observation observation, String method) {
        Observation.Context context = observation.getContext();
        List<ObservationHandler<Observation.Context>> handlers = new ArrayList<>();
        MicrometerInternals.handlersOf(observation).forEach(handler -> collect(handler, context, handlers));

        ObservationHandler<?> custom = first(HandlerKind.CUSTOM, handlers);
        ObservationHandler<?> costly = custom != null ? custom : first(HandlerKind.TRACING, handlers);
        Runnable onSent = custom != null ? () -> observation.event(sent) : shortcut(sent, context, handlers);
        Runnable onReceived =
                custom != null ? () -> observation.event(received) : shortcut(received, context, handlers);
        if (costly == null) {
            return new MessageObserver(registry, observation, onSent, onReceived, false);
        }
        Runnable count = handled.callStarted(method, costly)::countMessage;
        return new MessageObserver(registry, observation, both(count, onSent), both(count, onReceived), true);
    }

    /** Adds the handlers that a message would reach through this one, and that would do something about it. */
    private static void collect(
            ObservationHandler<Observation.Context> handler,
            Observation.Context context,
            List<ObservationHandler<Observation.Context>> into) {
        switch (HandlerKind.of(handler)) {
            case INDIFFERENT -> {}
            case FIRST_MATCHING -> {
                for (ObservationHandler<Observation.Context> member :
                        ((CompositeObservationHandler) handler).getHandlers()) {
                    if (member.supportsContext(context)) {
                        collect(member, context, into);
                        break;
                    }
                }
            }
            case TRACING_AWARE -> collect(MicrometerInternals.delegateOf(handler), context, into);
            case COUNTING, TRACING, CUSTOM -> into.add(handler);
        }
    }

    private static @Nullable ObservationHandler<?> first(
            HandlerKind kind, List<ObservationHandler<Observation.Context>> handlers) {
        for (ObservationHandler<?> handler : handlers) {
            if (HandlerKind.of(handler) == kind) {
                return handler;
            }
        }
        return null;
    }

    private Runnable shortcut(
            Observation.Event event,
            Observation.Context context,
            List<ObservationHandler<Observation.Context>> handlers) {
        return handlers.stream()
                .<Runnable>map(handler -> handler instanceof DefaultMeterObservationHandler counting
                        ? new MessageCounter(watch(MicrometerInternals.registryOf(counting)), context, event)
                        : () -> handler.onEvent(event, context))
                .reduce(MessageObservers::both)
                .orElse(() -> {});
    }

    private WatchedRegistry watch(MeterRegistry meters) {
        WatchedRegistry known = meterRegistries.get(meters);
        return known != null ? known : meterRegistries.computeIfAbsent(meters, WatchedRegistry::new);
    }

    private static Runnable both(Runnable first, Runnable second) {
        return () -> {
            first.run();
            second.run();
        };
    }
}
