package io.github.rpcresources.grpc;

import io.github.rpcresources.internal.Engine;

/** What all the calls of a server share. */
record ServerWiring(
        Engine engine,
        PrioritySelector priorities,
        CallerSelector callers,
        RefusalStatus refusals,
        ResumeExecutor resumer,
        HandlerChains chains) {

    static ServerWiring of(Engine engine) {
        return new ServerWiring(
                engine,
                new PrioritySelector(null, null),
                new CallerSelector(engine, null),
                new RefusalStatus(engine, false),
                new ResumeExecutor(engine.threads(), null),
                new HandlerChains());
    }

    ServerWiring with(PrioritySelector changed) {
        return new ServerWiring(engine, changed, callers, refusals, resumer, chains);
    }

    ServerWiring with(CallerSelector changed) {
        return new ServerWiring(engine, priorities, changed, refusals, resumer, chains);
    }

    ServerWiring with(RefusalStatus changed) {
        return new ServerWiring(engine, priorities, callers, changed, resumer, chains);
    }

    ServerWiring with(ResumeExecutor changed) {
        return new ServerWiring(engine, priorities, callers, refusals, changed, chains);
    }
}
