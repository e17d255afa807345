package io.github.rpcresources.grpc;

import io.github.rpcresources.internal.Engine;
import org.jspecify.annotations.Nullable;

/** What the app has chosen for the calls of a server. */
record ServerWiring(
        Engine engine,
        @Nullable CallerResolver callerResolver,
        @Nullable String priorityHeader,
        @Nullable PriorityResolver priorityResolver,
        RefusalStatus refusals,
        ResumeExecutor resumer,
        @Nullable PriorityPropagation propagation) {

    static ServerWiring of(Engine engine) {
        return new ServerWiring(
                engine,
                null,
                null,
                null,
                new RefusalStatus(engine.configuration(), false, null),
                new ResumeExecutor(engine, null),
                null);
    }

    ServerWiring with(CallerResolver changed) {
        return new ServerWiring(engine, changed, priorityHeader, priorityResolver, refusals, resumer, propagation);
    }

    ServerWiring withPriorityHeader(String changed) {
        return new ServerWiring(engine, callerResolver, changed, priorityResolver, refusals, resumer, propagation);
    }

    ServerWiring with(PriorityResolver changed) {
        return new ServerWiring(engine, callerResolver, priorityHeader, changed, refusals, resumer, propagation);
    }

    ServerWiring with(RefusalStatus changed) {
        return new ServerWiring(
                engine, callerResolver, priorityHeader, priorityResolver, changed, resumer, propagation);
    }

    ServerWiring with(ResumeExecutor changed) {
        return new ServerWiring(
                engine, callerResolver, priorityHeader, priorityResolver, refusals, changed, propagation);
    }

    ServerWiring with(PriorityPropagation changed) {
        return new ServerWiring(engine, callerResolver, priorityHeader, priorityResolver, refusals, resumer, changed);
    }
}
