package io.github.rpcresources.grpc;

import io.github.rpcresources.internal.Engine;
import io.grpc.ManagedChannelBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** In which header outgoing calls carry their priority, and the names of the channels whose calls do not. */
record PriorityPropagation(String header, List<String> except) {
    void install(Engine engine, ManagedChannelBuilder<?> channel, @Nullable String name) {
        boolean excepted = except.stream().anyMatch(listed -> listed.equalsIgnoreCase(name));
        if (!excepted) {
            channel.intercept(new PrioritySender(engine.ledger(), header));
        }
        engine.wiring().noteChannel(name, excepted);
    }
}
