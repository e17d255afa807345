package io.github.rpcresources.autoconfigure.observation;

import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.Advisor.Topic;
import io.micrometer.observation.ObservationHandler;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** The streaming methods, on one side, whose every message must be shown to a tracing or a custom handler. */
final class HandledStreams {
    private static final Log log = LogFactory.getLog(FastObservationsAutoConfiguration.class);
    private static final int MAX_METHODS = 1000;

    private final String side;
    private final Map<String, Method> methods = new ConcurrentHashMap<>();
    private final Set<Class<?>> logged = ConcurrentHashMap.newKeySet();

    HandledStreams(String side) {
        this.side = side;
    }

    Method callStarted(String name, ObservationHandler<?> handler) {
        Method method = methods.get(name);
        if (method == null) {
            method = methods.computeIfAbsent(methods.size() < MAX_METHODS ? name : "other", key -> new Method());
        }
        method.calls.increment();
        if (HandlerKind.of(handler) == HandlerKind.CUSTOM) {
            Class<?> type = ClassUtils.getUserClass(handler);
            method.customHandler = type.getName();
            if (!logged.contains(type) && logged.add(type)) {
                log.info("rpc-resources.metrics.fast-observations does not apply to the " + side + " streams that "
                        + type.getName() + " observes, since it listens to events or scopes");
            }
        }
        return method;
    }

    void adviseThrough(Advisor advisor) {
        var rules = new ObservationRules(side);
        advisor.track(
                () -> Map.copyOf(methods),
                Map.of(rules.calls(), method -> method.calls.sum(), rules.messages(), method -> method.messages.sum()));
        advisor.add(Topic.RUNNING, facts -> rules.advise(facts.series(), facts.batching(), customHandlers()));
    }

    private Map<String, String> customHandlers() {
        Map<String, String> handlers = new HashMap<>();
        methods.forEach((name, method) -> {
            String handler = method.customHandler;
            if (handler != null) {
                handlers.put(name, handler);
            }
        });
        return handlers;
    }

    /** One method's figures. */
    static final class Method {
        final LongAdder calls = new LongAdder();
        final LongAdder messages = new LongAdder();

        /** Null if only tracing has listened. */
        volatile @Nullable String customHandler;

        void countMessage() {
            messages.increment();
        }
    }
}
