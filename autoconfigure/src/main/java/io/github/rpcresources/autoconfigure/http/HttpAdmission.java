package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.call.internal.ActiveRequest;
import io.github.rpcresources.call.internal.CallAdmission;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.slots.RefusalReason;
import java.nio.charset.StandardCharsets;
import java.security.Principal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpRequest;
import org.springframework.http.server.PathContainer;

/** What the two web stacks' filters share: which requests take a slot, on what terms, and what a refusal says. */
final class HttpAdmission {
    static final String REFUSAL_TYPE = "text/plain;charset=UTF-8";

    private static final List<String> STREAMING_TYPES =
            List.of("text/event-stream", "application/x-ndjson", "application/jsonl", "multipart/x-mixed-replace");
    private static final long MAX_RETRY_AFTER_SECONDS = 5;
    private static final Map<String, Priority> PRIORITIES = Stream.of(Priority.values())
            .collect(Collectors.toUnmodifiableMap(
                    priority -> priority.name().toLowerCase(Locale.ROOT), priority -> priority));

    private final Engine engine;
    private final RouteTable routes;
    private final ActuatorRequests actuator;
    private final @Nullable String priorityHeader;
    private final HandlerWorkloads workloads;
    private final RequestResolvers resolvers;
    private final IdleRequests idleRequests;

    HttpAdmission(
            Engine engine,
            HttpAccounting billing,
            RouteTable routes,
            ActuatorRequests actuator,
            @Nullable String priorityHeader,
            RequestResolvers resolvers) {
        this.resolvers = resolvers;
        this.engine = engine;
        this.idleRequests = new IdleRequests(engine);
        this.routes = routes;
        this.actuator = actuator;
        this.priorityHeader = priorityHeader == null || priorityHeader.isEmpty() ? null : priorityHeader;
        this.workloads = new HandlerWorkloads(engine.pools().server(), billing::routeOf);
    }

    /**
     * Starts a call that has yet to ask for its slot, or returns null for a request that takes none and has no priority to send on.
     *
     * @param billed the attribute in which the billing filter leaves the request. gRPC over servlets has none
     * @param path as the app's request mappings see it
     */
    @Nullable
    HttpCall start(
            @Nullable Object billed, String method, PathContainer path, Function<String, @Nullable String> headers) {
        if (!(billed instanceof ActiveRequest call)) {
            return null;
        }
        RouteTable.Settings settings = routes.settingsFor(method, path);
        boolean exempt = settings.slot() == SlotMode.NONE;
        if (exempt && !engine.wiring().propagatesPriority()) {
            return null;
        }
        String announced = announcedMethod(method, headers);
        HandlerWorkloads.Handler handler = workloads.find(method, path);
        call.setCaller(resolvers.callerIn(headers));
        CallAdmission admission = call.reachAdmission(
                exempt ? null : handler.workload().under(settings.limit()),
                priority(
                        announced == null
                                ? settings.priority()
                                : routes.settingsFor(announced, path).priority(),
                        headers),
                handler.route());
        return new HttpCall(call, admission, settings, engine.settings().slots().fairShare());
    }

    /** Returns the method of the request that a CORS preflight asks leave for, or null if this is no preflight. */
    static @Nullable String announcedMethod(String method, Function<String, @Nullable String> headers) {
        return method.equals("OPTIONS") && headers.apply(HttpHeaders.ORIGIN) != null
                ? headers.apply(HttpHeaders.ACCESS_CONTROL_REQUEST_METHOD)
                : null;
    }

    /** Returns whether Actuator answers the path, so that the request takes no slot. */
    boolean isActuators(PathContainer path) {
        return actuator.includes(path);
    }

    /** Returns whether each call has to go through {@link #resolve} before it asks for its slot. */
    boolean hasResolvers() {
        return resolvers.hasRules();
    }

    void resolve(HttpCall call, HttpRequest request, @Nullable Principal principal) {
        resolvers.apply(call.active(), request, principal);
    }

    private @Nullable Priority priority(@Nullable Priority ofRoute, Function<String, @Nullable String> headers) {
        String asked = priorityHeader == null ? null : headers.apply(priorityHeader);
        return asked == null ? ofRoute : PRIORITIES.getOrDefault(asked.strip().toLowerCase(Locale.ROOT), ofRoute);
    }

    HeldSlot hold(HttpCall admitted) {
        return HeldSlot.of(admitted, idleRequests);
    }

    /** Returns whether a response of this content type is a stream of events. */
    static boolean isStream(@Nullable String contentType) {
        return contentType != null && STREAMING_TYPES.stream().anyMatch(contentType::startsWith);
    }

    /** Takes the attribute in which Spring leaves the pattern of a request's handler, once it has chosen one. */
    void noteHandler(String method, @Nullable Object pattern) {
        if (pattern != null) {
            workloads.learn(method, pattern.toString());
        }
    }

    /** Returns about when today's queue will be gone, in whole seconds. */
    String retryAfter() {
        return Long.toString(Math.min((engine.maxWait().toMillis() + 999) / 1000, MAX_RETRY_AFTER_SECONDS));
    }

    static byte[] refusalBody(RefusalReason reason) {
        return ("The server has no slot for this request: " + reason.key() + "\n").getBytes(StandardCharsets.UTF_8);
    }
}
