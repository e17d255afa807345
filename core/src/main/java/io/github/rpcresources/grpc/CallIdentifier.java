package io.github.rpcresources.grpc;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.call.internal.MethodRegistry;
import io.github.rpcresources.call.internal.Plan;
import io.github.rpcresources.cpu.internal.CpuSettings;
import io.github.rpcresources.spi.CallerHeader;
import io.github.rpcresources.spi.Propagated;
import io.github.rpcresources.spi.WarnOnce;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import org.jspecify.annotations.Nullable;

/** Gives each call its caller and its priority, from its headers and by the app's own rules, which have the last word. */
final class CallIdentifier {
    private final Metadata.@Nullable Key<String> callerHeader;
    private final @Nullable CallerResolver callerResolver;
    private final Metadata.@Nullable Key<String> priorityHeader;
    private final @Nullable PriorityResolver priorityResolver;
    private final boolean prioritiesAreSentOn;
    private final WarnOnce callerFailed = new WarnOnce(CallerResolver.class);
    private final WarnOnce priorityFailed = new WarnOnce(PriorityResolver.class);

    CallIdentifier(ServerWiring wiring) {
        this.callerResolver = wiring.callerResolver();
        this.callerHeader = callerResolver == null
                ? keyOf(CpuSettings.of(wiring.engine().settings()).callerHeader())
                : null;
        this.priorityHeader = keyOf(wiring.priorityHeader());
        this.priorityResolver = wiring.priorityResolver();
        this.prioritiesAreSentOn = wiring.propagations().containsKey(Propagated.PRIORITY);
    }

    private static Metadata.@Nullable Key<String> keyOf(@Nullable String header) {
        return header == null ? null : Metadata.Key.of(header, Metadata.ASCII_STRING_MARSHALLER);
    }

    /** Names the caller of a call that has not been authenticated yet. */
    void atStart(ActiveCall active, Metadata headers) {
        String value = callerHeader == null ? null : headers.get(callerHeader);
        active.setCaller(value == null ? null : CallerHeader.decode(value));
    }

    /** Fixes the caller and the priority of a call as its handler will see it. */
    void afterAuthentication(ActiveCall active, ServerCall<?, ?> call, Metadata headers) {
        if (callerResolver != null) {
            try {
                active.setCaller(callerResolver.resolve(call, headers));
            } catch (RuntimeException e) {
                callerFailed.warn("The CallerResolver failed, so calls have no caller's name when it does", e);
            }
        }
        if (priorityHeader != null && usesPriority(active.plan())) {
            active.setPriority(active.givenPriority(), headers.get(priorityHeader));
        }
        if (priorityResolver != null && usesPriority(active.plan())) {
            try {
                active.setResolvedPriority(priorityResolver.resolve(call, headers, active.priority()));
            } catch (RuntimeException e) {
                priorityFailed.warn(
                        "The PriorityResolver failed, so calls get their configured priority when it does", e);
            }
        }
    }

    /** A call that takes no slot has a use for its priority only if it may send that on. */
    private boolean usesPriority(Plan plan) {
        return plan.workload() != null || (prioritiesAreSentOn && !MethodRegistry.isHousekeeping(plan.name()));
    }
}
