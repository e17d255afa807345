package io.github.rpcresources.autoconfigure.grpc;

import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.Server;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;

/** Gathers the app's servers, of which there may be several, and then checks the settings against them all at once. */
final class StartedServers implements ApplicationListener<ContextRefreshedEvent> {
    private final GrpcResources grpc;
    private final ApplicationContext context;
    private final Queue<Server> servers = new ConcurrentLinkedQueue<>();

    StartedServers(GrpcResources grpc, ApplicationContext context) {
        this.grpc = grpc;
        this.context = context;
    }

    void add(Server started) {
        servers.add(started);
    }

    /** Servers start just before this event. */
    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        if (event.getApplicationContext().equals(context) && !servers.isEmpty()) {
            grpc.checkSettings(servers.toArray(Server[]::new));
            servers.clear();
        }
    }
}
