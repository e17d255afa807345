package io.github.rpcresources.grpc;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.util.internal.WarnOnce;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What all of a server's calls share in admission: how priority is chosen, how a refusal reads, where calls resume. */
final class AdmissionPolicy {
    private static final Metadata.Key<String> PUSHBACK =
            Metadata.Key.of("grpc-retry-pushback-ms", Metadata.ASCII_STRING_MARSHALLER);
    private static final Map<RefusalReason, Status> REFUSALS = Arrays.stream(RefusalReason.values())
            .collect(Collectors.toUnmodifiableMap(reason -> reason, AdmissionPolicy::statusOf));
    private static final Map<String, Priority> PRIORITIES = Arrays.stream(Priority.values())
            .collect(Collectors.toUnmodifiableMap(
                    priority -> priority.name().toLowerCase(Locale.ROOT), priority -> priority));

    private final Engine engine;
    private final @Nullable Executor executor;
    private final @Nullable PriorityResolver resolver;
    private final Metadata.@Nullable Key<String> header;
    private final boolean pushback;
    private final WarnOnce resolverFailed = new WarnOnce(PriorityResolver.class);

    AdmissionPolicy(Engine engine) {
        this(engine, null, null, null, false);
    }

    private AdmissionPolicy(
            Engine engine,
            @Nullable Executor executor,
            @Nullable PriorityResolver resolver,
            Metadata.@Nullable Key<String> header,
            boolean pushback) {
        this.engine = engine;
        this.executor = executor;
        this.resolver = resolver;
        this.header = header;
        this.pushback = pushback;
    }

    AdmissionPolicy withExecutor(Executor appExecutor) {
        return new AdmissionPolicy(engine, appExecutor, resolver, header, pushback);
    }

    AdmissionPolicy withResolver(PriorityResolver appResolver) {
        return new AdmissionPolicy(engine, executor, appResolver, header, pushback);
    }

    AdmissionPolicy withHeader(String name) {
        return new AdmissionPolicy(
                engine, executor, resolver, Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER), pushback);
    }

    AdmissionPolicy withPushback(boolean enabled) {
        return new AdmissionPolicy(engine, executor, resolver, header, enabled);
    }

    boolean resolvesPriority() {
        return header != null || resolver != null;
    }

    Priority priority(ServerCall<?, ?> call, Metadata headers, Priority ofMethod) {
        String asked = header == null ? null : headers.get(header);
        Priority configured =
                asked == null ? ofMethod : PRIORITIES.getOrDefault(asked.strip().toLowerCase(Locale.ROOT), ofMethod);
        if (resolver == null) {
            return configured;
        }
        try {
            return requireNonNull(resolver.resolve(call, headers, configured), "the priority");
        } catch (RuntimeException e) {
            resolverFailed.warn("The PriorityResolver failed, so calls get their configured priority when it does", e);
            return configured;
        }
    }

    private static Status statusOf(RefusalReason reason) {
        return reason == RefusalReason.SHUTDOWN
                ? Status.UNAVAILABLE.withDescription("The server is shutting down")
                : Status.RESOURCE_EXHAUSTED.withDescription("The server has no slot for this call: " + reason.key());
    }

    void refuse(ServerCall<?, ?> call, RefusalReason reason) {
        Metadata trailers = new Metadata();
        if (pushback) {
            // About when today's queue will be gone, spread so that refused clients do not come back together.
            long millis = Math.min(Math.max(engine.maxWait().toMillis(), 100), 5000);
            trailers.put(
                    PUSHBACK,
                    Long.toString(millis / 2 + ThreadLocalRandom.current().nextLong(millis)));
        }
        call.close(requireNonNull(REFUSALS.get(reason)), trailers);
    }

    void refuseLater(Runnable refusal) {
        engine.threads().refuseCall(refusal);
    }

    /** Runs the task on another thread: the caller is ending some other call, and one ending would start the next. */
    void resumeLater(Runnable resumption) {
        engine.threads().handOver(() -> submit(resumption));
    }

    private void submit(Runnable resumption) {
        if (executor != null) {
            Handover handover = new Handover(resumption);
            try {
                executor.execute(handover);
                return;
            } catch (RuntimeException rejected) {
                // A call that has its slot must run, so ours takes it.
            } finally {
                handover.submitter = null;
            }
        }
        engine.threads().resumeCall(resumption);
    }

    /** Notices an executor that runs it on the spot, and moves to our pool instead. */
    private final class Handover implements Runnable {
        private final Runnable task;
        private volatile @Nullable Thread submitter = Thread.currentThread();

        Handover(Runnable task) {
            this.task = task;
        }

        @Override
        public void run() {
            if (Thread.currentThread() == submitter) {
                engine.threads().resumeCall(task);
            } else {
                task.run();
            }
        }
    }
}
