package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.internal.Engine;
import io.grpc.Server;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;

/** Gathers the methods of the app's servers, of which there may be several, and then checks the settings once. */
final class ServedMethods implements ApplicationListener<ContextRefreshedEvent> {
    private final Engine engine;
    private final ApplicationContext context;
    private final Set<String> names = ConcurrentHashMap.newKeySet();

    ServedMethods(Engine engine, ApplicationContext context) {
        this.engine = engine;
        this.context = context;
    }

    void add(Server started) {
        started.getServices().stream()
                .flatMap(service -> service.getMethods().stream())
                .forEach(method -> names.add(method.getMethodDescriptor().getFullMethodName()));
    }

    /** Servers start just before this event. An app that is only a client has nothing to check against. */
    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        if (event.getApplicationContext().equals(context) && !names.isEmpty()) {
            engine.checkSettings(Set.copyOf(names));
        }
    }
}
