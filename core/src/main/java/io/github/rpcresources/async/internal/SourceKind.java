package io.github.rpcresources.async.internal;

import io.github.rpcresources.compat.internal.ReactorSources;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.reactivestreams.Publisher;
import reactor.core.Scannable;
import reactor.core.publisher.ConnectableFlux;
import reactor.core.publisher.Flux;
import reactor.core.publisher.GroupedFlux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** What a publisher means for the account of whoever subscribes to it. */
enum SourceKind {
    /** It signals on the thread of its own source, or through a scheduler. */
    PLAIN,
    /** It signals from a thread that we know nothing of, as a future, a sink or a driver does. */
    ASYNC,
    /** It is shared or periodic. What it does itself is for no one call, but what a call does with its items is. */
    SHARED;

    private static final ClassValue<SourceKind> BY_CLASS = new ClassValue<>() {
        @Override
        protected SourceKind computeValue(Class<?> type) {
            if (ReactorHooks.Billed.class.isAssignableFrom(type) || Callable.class.isAssignableFrom(type)) {
                return PLAIN;
            }
            if (ReactorSources.isShared(type)) {
                return SHARED;
            }
            boolean isSink = Sinks.Many.class.isAssignableFrom(type) || Sinks.Empty.class.isAssignableFrom(type);
            return isSink || ReactorSources.isFedFromOutside(type) || !ReactorSources.isReactors(type) ? ASYNC : PLAIN;
        }
    };

    /** Those that a plain {@code Mono} or {@code Flux} can stand in for. */
    private static final ClassValue<Boolean> REPLACEABLE = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return (Mono.class.isAssignableFrom(type) || Flux.class.isAssignableFrom(type))
                    && Stream.<Class<?>>of(ConnectableFlux.class, GroupedFlux.class, Callable.class)
                            .noneMatch(special -> special.isAssignableFrom(type));
        }
    };

    /** Many sources never pass through Reactor's hooks, so the first operator after one stands in for it. */
    static SourceKind of(Publisher<?> publisher) {
        if (publisher instanceof ReactorHooks.Billed billed) {
            return billed.kind();
        }
        if (!REPLACEABLE.get(publisher.getClass())) {
            return PLAIN;
        }
        SourceKind own = BY_CLASS.get(publisher.getClass());
        Object parent = own == PLAIN && publisher instanceof Scannable operator
                ? operator.scanUnsafe(Scannable.Attr.PARENT)
                : null;
        return parent == null ? own : BY_CLASS.get(parent.getClass());
    }
}
