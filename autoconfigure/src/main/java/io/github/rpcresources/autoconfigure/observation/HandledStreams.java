package io.github.rpcresources.autoconfigure.observation;

import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.Advisor.Topic;
import io.github.rpcresources.util.internal.BoundedRegistry;
import io.micrometer.observation.ObservationHandler;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** The streaming methods, on one side, whose every message must be shown to a tracing or a custom handler. */
final class HandledStreams {
    private static final Log log = LogFactory.getLog(FastObservationsAutoConfiguration.class);
    private static final int MAX_METHODS = 1000;

    private final String side;
    private final BoundedRegistry<Method> methods = new BoundedRegistry<>(MAX_METHODS, Method::new);
    private final Set<Class<?>> logged = ConcurrentHashMap.newKeySet();

    HandledStreams(String side) {
        this.side = side;
    }

    Method callStarted(String name, ObservationHandler<?> handler) {
        Method method = methods.get(name);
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
                () -> methods.all().stream().collect(Collectors.toMap(method -> method.name, method -> method)),
                Map.of(rules.calls(), method -> method.calls.sum(), rules.messages(), method -> method.messages.sum()));
        advisor.add(Topic.RUNNING, facts -> rules.advise(facts.series(), facts.batching(), customHandlers()));
    }

    private Map<String, String> customHandlers() {
        Map<String, String> handlers = new HashMap<>();
        for (Method method : methods.all()) {
            String handler = method.customHandler;
            if (handler != null) {
                handlers.put(method.name, handler);
            }
        }
        return handlers;
    }

    /** One method's figures. */
    static final class Method {
        final String name;
        final LongAdder calls = new LongAdder();
        final LongAdder messages = new LongAdder();

        /** Null if only tracing has listened. */
        volatile @Nullable String customHandler;

        private Method(String name) {
            this.name = name;
        }

        void countMessage() {
            messages.increment();
        }
    }
}
