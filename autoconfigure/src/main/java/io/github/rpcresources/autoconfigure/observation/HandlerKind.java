package io.github.rpcresources.autoconfigure.observation;

import io.github.rpcresources.autoconfigure.compat.MicrometerInternals;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationHandler.FirstMatchingCompositeObservationHandler;

/** What an observation handler does about a message, as far as its class tells. */
enum HandlerKind {
    /** It overrides none of the methods that a message calls. */
    INDIFFERENT,
    /** It counts events with Micrometer's own code, and does no more. */
    COUNTING,
    /** It passes everything to the first of its members that accepts the observation. Boot groups handlers so. */
    FIRST_MATCHING,
    /** It passes events and scopes to a meter handler as they are. */
    TRACING_AWARE,
    /** It is one of Micrometer Tracing's. */
    TRACING,
    /** It is the app's own, or a library's, and may do anything. */
    CUSTOM;

    private static final ClassValue<HandlerKind> BY_CLASS = new ClassValue<>() {
        @Override
        protected HandlerKind computeValue(Class<?> type) {
            try {
                return classify(type);
            } catch (NoSuchMethodException | LinkageError e) {
                // A native image hides the methods of a class that has no hint, and a method may name a missing class.
                return CUSTOM;
            }
        }
    };

    static HandlerKind of(ObservationHandler<?> handler) {
        return BY_CLASS.get(handler.getClass());
    }

    private static HandlerKind classify(Class<?> type) throws NoSuchMethodException {
        if (type == FirstMatchingCompositeObservationHandler.class) {
            return FIRST_MATCHING;
        }
        if (MicrometerInternals.isTracingAware(type)) {
            return TRACING_AWARE;
        }
        if (type.getName().startsWith("io.micrometer.tracing.")) {
            return TRACING;
        }
        if (declarer(type, "onScopeOpened", Observation.Context.class) != ObservationHandler.class
                || declarer(type, "onScopeClosed", Observation.Context.class) != ObservationHandler.class) {
            return CUSTOM;
        }
        Class<?> onEvent = declarer(type, "onEvent", Observation.Event.class, Observation.Context.class);
        if (onEvent == DefaultMeterObservationHandler.class) {
            return COUNTING;
        }
        return onEvent == ObservationHandler.class ? INDIFFERENT : CUSTOM;
    }

    private static Class<?> declarer(Class<?> type, String method, Class<?>... parameters)
            throws NoSuchMethodException {
        return type.getMethod(method, parameters).getDeclaringClass();
    }
}
