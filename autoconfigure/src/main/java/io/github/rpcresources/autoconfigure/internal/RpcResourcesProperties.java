package io.github.rpcresources.autoconfigure.internal;

import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.policy.OnCancel;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.SlotMode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * Everything under {@code rpc-resources}.
 *
 * @param enabled Whether to install rpc-resources at all. If false, nothing is measured, throttled or shed, and the beans that an app may inject still work.
 * @param methods Settings for RPC methods, keyed by a label of your choice.
 * @param callers Settings for callers, keyed by a label of your choice.
 * @param routes Settings for HTTP requests, keyed by a label of your choice.
 */
@ConfigurationProperties(RpcResourcesProperties.PREFIX)
public record RpcResourcesProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue Cpu cpu,
        @DefaultValue Slots slots,
        @DefaultValue Map<String, Method> methods,
        @DefaultValue Map<String, Caller> callers,
        @DefaultValue Http http,
        @DefaultValue Map<String, Route> routes,
        @DefaultValue Executor executor,
        @DefaultValue Batching batching,
        @DefaultValue Metrics metrics) {

    public static final String PREFIX = "rpc-resources";

    public RpcResourcesProperties {
        methods = Labels.merge(methods);
        callers = Labels.merge(callers);
        routes = Labels.merge(routes);
    }

    /** Returns whether any entry under {@code routes} caps its requests. */
    public boolean hasRouteLimit() {
        return routes.values().stream().anyMatch(route -> route.limit() != null);
    }

    /**
     * The CPU ledger.
     *
     * @param enabled Whether to bill CPU and allocation to RPC methods and scopes. Task groups are measured regardless.
     * @param sampleInterval How often long callbacks and virtual threads are sampled, from 1ms to 10s.
     * @param callerHeader Request header that names the caller, for its figures and its fair share, unless a resolver does.
     * @param followAsync Whether a call's bill and priority follow it through Reactor and Kotlin coroutines.
     */
    public record Cpu(
            @DefaultValue("true") boolean enabled,
            @DefaultValue("40ms") Duration sampleInterval,
            @Nullable String callerHeader,
            @DefaultValue("true") boolean followAsync) {}

    /**
     * The server's slot pool.
     *
     * @param limit How many calls may run at once: a number, "adaptive" or "unlimited".
     * @param queueCapacity How many calls may wait for a slot. With 0, a call that finds none free is refused.
     * @param queueBytes Total size of the requests that waiting calls may hold.
     * @param maxWait Longest wait for a slot, from 1ms to 24h.
     * @param fairShare Whether the waiting callers of one priority get equal cost, and the heaviest is refused first.
     * @param enforce Whether limits hold calls back. If false, calls that would wait or be refused are only counted.
     * @param priorityHeader Header in which RPCs may choose their priority. If unset, they cannot.
     * @param propagatePriority Header in which outgoing gRPC calls carry the current priority. If unset, they do not.
     * @param propagateExcept Names of the channels whose calls carry no priority.
     * @param retryPushback Whether refusals tell the client when to retry.
     * @param paceStreams Whether each message on an open stream waits for a free slot.
     * @param abandonAfter Longest time that a cancelled call keeps its slot, where its method has slot: until-closed. Also that for an HTTP request that only waits.
     */
    public record Slots(
            @DefaultValue("unlimited") String limit,
            @DefaultValue("1000") int queueCapacity,
            @DefaultValue("64MB") DataSize queueBytes,
            @DefaultValue("1s") Duration maxWait,
            @DefaultValue("false") boolean fairShare,
            @DefaultValue("true") boolean enforce,
            @Nullable String priorityHeader,
            @Nullable String propagatePriority,
            @DefaultValue List<String> propagateExcept,
            @DefaultValue("false") boolean retryPushback,
            @DefaultValue("false") boolean paceStreams,
            @DefaultValue("10s") Duration abandonAfter) {}

    /**
     * Settings for the methods that one match selects. What is unset comes from a wider match.
     *
     * @param match One method, as package.Service/Method, or all of a service, with * for the method. Required.
     * @param priority Priority with which the methods wait for a slot.
     * @param limit Most slots that the methods may hold together, inside the server's limit.
     * @param batching Whether to batch the methods' streams, whatever rpc-resources.batching.enabled says.
     * @param slot For how long the methods' calls hold a slot: "auto", "none" or "until-closed".
     * @param timeout Longest deadline that a call gets, from 1ms to 30d. Past it the call ends in DEADLINE_EXCEEDED.
     * @param maxCpu Most CPU for one call, with the work that it hands on. Past it the call ends in RESOURCE_EXHAUSTED.
     * @param onCancel "checkpoint" makes Tasks.checkpoint() throw in the work of a call that was cancelled or stopped. If unset, a timeout or max-cpu stops the handler, and the tasks that it handed on finish.
     */
    public record Method(
            @Nullable String match,
            @Nullable Priority priority,
            @Nullable Integer limit,
            @Nullable Boolean batching,
            @Nullable SlotMode slot,
            @Nullable Duration timeout,
            @Nullable Duration maxCpu,
            @Nullable OnCancel onCancel) {}

    /**
     * Settings for one caller.
     *
     * @param match The caller's whole name, or "other" for callers that have none and for new ones. Required.
     * @param weight The caller's fair share, relative to other callers' weights, from 0.01 to 1000.
     */
    public record Caller(
            @Nullable String match, @DefaultValue("1") double weight) {}

    /**
     * Requests to Spring MVC and WebFlux.
     *
     * @param enabled Whether to bill HTTP requests to their routes.
     * @param admission Whether HTTP requests take slots from the server's pool. A refusal is a 503 with Retry-After.
     * @param priorityHeader Header in which HTTP requests may choose their priority. Any browser can set it. If unset, they cannot.
     */
    public record Http(
            @DefaultValue("true") boolean enabled,
            @DefaultValue("false") boolean admission,
            @Nullable String priorityHeader) {}

    /**
     * Settings for the HTTP requests that one match selects. What is unset comes from a wider match.
     *
     * @param match A path pattern as in a request mapping, with or without an HTTP method before it. Required.
     * @param priority Priority with which the requests wait for a slot.
     * @param limit Most slots that the requests may hold together, inside the server's limit.
     * @param slot How long a request holds a slot: "auto", "none", or "until-closed" to keep it while a response streams.
     */
    public record Route(
            @Nullable String match,
            @Nullable Priority priority,
            @Nullable Integer limit,
            @Nullable SlotMode slot) {}

    /**
     * The priority executor.
     *
     * @param threads How many tasks run at once. If unset, one for each CPU and at least 2.
     * @param spareThreads Most extra workers that stand in for those whose tasks are blocked. If unset, 8 start at once, and up to 256 while a queue stands still. A task in a known wait, or whose own submissions are queued, gets one even with 0.
     * @param queueCapacity How many tasks each group may have waiting.
     * @param cpuLimit CPU for all groups together: cores (1.5, 500m), a share (50%) or "unlimited".
     * @param targetCpu CPU use of the process above which low and background groups give way to RPCs.
     * @param heapThreshold Share of the heap in use after GC above which no low or background task starts. 100% turns the check off.
     * @param heapWait How long the heap threshold may hold tasks back before they run one at a time. With 0, not at all.
     * @param shutdownGracePeriod How long tasks may go on at shutdown before they are cancelled. With 0, not at all.
     * @param groups Task groups by name. Each is also a bean of that name.
     */
    public record Executor(
            @Nullable Integer threads,
            @Nullable Integer spareThreads,
            @DefaultValue("10000") int queueCapacity,
            @DefaultValue("unlimited") CpuLimit cpuLimit,
            @DefaultValue("90%") CpuLimit targetCpu,
            @DefaultValue("90%") Percentage heapThreshold,
            @DefaultValue("10s") Duration heapWait,
            @DefaultValue("10s") Duration shutdownGracePeriod,
            @DefaultValue Map<String, Group> groups) {

        public Executor {
            groups = Labels.merge(groups);
        }
    }

    /**
     * One task group.
     *
     * @param priority Priority of the group's tasks. If unset they are normal, and send no priority on.
     * @param cpuLimit CPU for the group: cores (0.5, 500m), a share (25%) or "unlimited".
     * @param memoryLimit Most memory that running tasks may reserve together. Unlimited if unset.
     * @param taskMemory Reservation of a task that declares none. With 0, it reserves nothing.
     * @param allocationPerSecond Most memory that the group may allocate each second. Unlimited if unset.
     * @param maxConcurrency Most tasks under way at once. Unlimited if unset.
     * @param giveWay Whether the tasks back off when RPCs need the CPU. If unset, low and background ones do.
     */
    public record Group(
            @Nullable Priority priority,
            @DefaultValue("unlimited") CpuLimit cpuLimit,
            @Nullable DataSize memoryLimit,
            @DefaultValue("0") DataSize taskMemory,
            @Nullable DataSize allocationPerSecond,
            @Nullable Integer maxConcurrency,
            @Nullable Boolean giveWay) {}

    /**
     * Write batching and read-ahead.
     *
     * @param enabled Whether to batch streams, sending and receiving, on servers and clients.
     * @param maxBytes Size of a full batch, from 256B to 1MB.
     * @param readAhead How much each stream may read ahead of the app, up to 64MB. 0 turns it off.
     * @param memoryLimit Most that all streams together may hold beyond what they would without batching, from 1MB. If unset, a sixteenth of the heap.
     */
    public record Batching(
            @DefaultValue("false") boolean enabled,
            @DefaultValue("16KB") DataSize maxBytes,
            @DefaultValue("256KB") DataSize readAhead,
            @Nullable DataSize memoryLimit) {}

    /**
     * The export to Micrometer.
     *
     * @param enabled Whether to publish the figures as Micrometer meters.
     * @param fastObservations Whether to count the messages of observed gRPC streams cheaply, into the same meters.
     */
    public record Metrics(
            @DefaultValue("true") boolean enabled,
            @DefaultValue("true") boolean fastObservations) {}
}
