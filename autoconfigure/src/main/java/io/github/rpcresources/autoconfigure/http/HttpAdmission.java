package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.spi.Admission;
import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.Calls;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.StarterKeys;
import java.nio.charset.StandardCharsets;
import java.security.Principal;
import java.util.List;
import java.util.function.Function;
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
    private final Spi spi;
    private final RouteTable routes;
    private final ActuatorRequests actuator;
    private final @Nullable String priorityHeader;
    private final KnownRoutes knownRoutes;
    private final RequestResolvers resolvers;
    private final IdleRequests idleRequests;

    HttpAdmission(
            Spi spi,
            HttpAccounting accounting,
            RouteTable routes,
            ActuatorRequests actuator,
            @Nullable String priorityHeader,
            RequestResolvers resolvers) {
        this.resolvers = resolvers;
        this.spi = spi;
        this.idleRequests = new IdleRequests(spi);
        this.routes = routes;
        this.actuator = actuator;
        this.priorityHeader = priorityHeader == null || priorityHeader.isEmpty() ? null : priorityHeader;
        this.knownRoutes = new KnownRoutes(accounting::routeOf, accounting.unmatched());
    }

    /**
     * Returns a slot that has yet to be asked for, or null for a request that takes none and has no priority to send on.
     *
     * @param billed the attribute in which the accounting filter leaves the request. gRPC over servlets has none
     * @param path as the app's request mappings see it
     */
    @Nullable
    HeldSlot start(
            @Nullable Object billed, String method, PathContainer path, Function<String, @Nullable String> headers) {
        if (!(billed instanceof Call call)) {
            return null;
        }
        RouteTable.Treatment treatment = routes.treatmentOf(method, path);
        boolean exempt = treatment.slot() == SlotMode.NONE;
        if (exempt && !spi.wiring().propagatesPriority()) {
            return null;
        }
        String announced = announcedMethod(method, headers);
        call.setCaller(resolvers.callerIn(headers));
        call.setPriority(
                (announced == null ? treatment : routes.treatmentOf(announced, path)).priority(),
                priorityHeader == null ? null : headers.apply(priorityHeader));
        Admission admission = call.admission(knownRoutes.find(method, path), treatment.limit(), !exempt);
        return new HeldSlot(call, admission, treatment.slot() == SlotMode.AUTO, idleRequests);
    }

    /** Returns the method of the request that a CORS preflight asks leave for, or null if this is no preflight. */
    static @Nullable String announcedMethod(String method, Function<String, @Nullable String> headers) {
        return method.equals("OPTIONS") && headers.apply(HttpHeaders.ORIGIN) != null
                ? headers.apply(HttpHeaders.ACCESS_CONTROL_REQUEST_METHOD)
                : null;
    }

    Calls calls() {
        return spi.calls();
    }

    /** Returns whether Actuator answers the path, so that the request takes no slot. */
    boolean isActuators(PathContainer path) {
        return actuator.includes(path);
    }

    /** Returns whether each request has to go through {@link #resolve} before it asks for its slot. */
    boolean hasResolvers() {
        return resolvers.hasRules();
    }

    void resolve(Call call, HttpRequest request, @Nullable Principal principal) {
        resolvers.apply(call, request, principal);
    }

    /** Returns whether a response of this content type is a stream of events. */
    static boolean isStream(@Nullable String contentType) {
        return contentType != null && STREAMING_TYPES.stream().anyMatch(contentType::startsWith);
    }

    /** Takes the attribute in which Spring leaves the pattern of a request's handler, once it has chosen one. */
    void noteHandler(String method, @Nullable Object pattern) {
        if (pattern != null) {
            knownRoutes.learn(method, pattern.toString());
        }
    }

    /** Returns about when today's queue will be gone, in whole seconds. */
    String retryAfter() {
        return Long.toString(Math.min(
                (spi.configuration()
                                        .settings()
                                        .general()
                                        .get(StarterKeys.MAX_WAIT)
                                        .toMillis()
                                + 999)
                        / 1000,
                MAX_RETRY_AFTER_SECONDS));
    }

    static byte[] refusalBody(RefusalReason reason) {
        return ("The server has no slot for this request: " + reason.key() + "\n").getBytes(StandardCharsets.UTF_8);
    }
}
