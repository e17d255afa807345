package io.github.rpcresources.grpc;

import io.github.rpcresources.call.internal.Plan;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.internal.MethodRegistry;
import org.jspecify.annotations.Nullable;

/** What all the calls of a server share. */
record ServerWiring(
        Engine engine,
        PrioritySelector priorities,
        CallerSelector callers,
        RefusalStatus refusals,
        ResumeExecutor resumer,
        @Nullable PriorityPropagation propagation) {

    static ServerWiring of(Engine engine) {
        return new ServerWiring(
                engine,
                new PrioritySelector(null, null),
                new CallerSelector(engine, null),
                new RefusalStatus(engine, false, null),
                new ResumeExecutor(engine.threads(), null),
                null);
    }

    ServerWiring with(PrioritySelector changed) {
        return new ServerWiring(engine, changed, callers, refusals, resumer, propagation);
    }

    ServerWiring with(CallerSelector changed) {
        return new ServerWiring(engine, priorities, changed, refusals, resumer, propagation);
    }

    ServerWiring with(RefusalStatus changed) {
        return new ServerWiring(engine, priorities, callers, changed, resumer, propagation);
    }

    ServerWiring with(ResumeExecutor changed) {
        return new ServerWiring(engine, priorities, callers, refusals, changed, propagation);
    }

    ServerWiring with(PriorityPropagation changed) {
        return new ServerWiring(engine, priorities, callers, refusals, resumer, changed);
    }

    /** A call that takes no slot has a use for its priority only if it may send that on. */
    boolean selectsPriorityOf(Plan plan) {
        return plan.workload() != null
                || (propagation != null
                        && !MethodRegistry.isHousekeeping(plan.stats().name()));
    }
}
