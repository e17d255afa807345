package io.github.rpcresources.grpc;

import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.spi.Propagated;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the app has chosen for the calls of a server. */
record ServerWiring(
        Engine engine,
        @Nullable CallerResolver callerResolver,
        @Nullable String priorityHeader,
        @Nullable PriorityResolver priorityResolver,
        RefusalStatus refusals,
        ResumeExecutor resumer,
        Map<Propagated, Propagation> propagations) {

    static ServerWiring of(Engine engine) {
        return new ServerWiring(
                engine,
                null,
                null,
                null,
                new RefusalStatus(engine.configuration(), false, null),
                new ResumeExecutor(engine, null),
                Map.of());
    }

    ServerWiring with(CallerResolver changed) {
        return new ServerWiring(engine, changed, priorityHeader, priorityResolver, refusals, resumer, propagations);
    }

    ServerWiring withPriorityHeader(String changed) {
        return new ServerWiring(engine, callerResolver, changed, priorityResolver, refusals, resumer, propagations);
    }

    ServerWiring with(PriorityResolver changed) {
        return new ServerWiring(engine, callerResolver, priorityHeader, changed, refusals, resumer, propagations);
    }

    ServerWiring with(RefusalStatus changed) {
        return new ServerWiring(
                engine, callerResolver, priorityHeader, priorityResolver, changed, resumer, propagations);
    }

    ServerWiring with(ResumeExecutor changed) {
        return new ServerWiring(
                engine, callerResolver, priorityHeader, priorityResolver, refusals, changed, propagations);
    }

    ServerWiring with(Propagation changed) {
        Map<Propagated, Propagation> all = new HashMap<>(propagations);
        all.put(changed.what(), changed);
        return new ServerWiring(
                engine, callerResolver, priorityHeader, priorityResolver, refusals, resumer, Map.copyOf(all));
    }
}
