package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.spi.Admission;
import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.Calls;
import io.github.rpcresources.spi.CapRefusal;
import io.github.rpcresources.spi.Operation;
import io.github.rpcresources.spi.Propagated;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.StarterKeys;
import java.security.Principal;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpRequest;
import org.springframework.http.server.PathContainer;

/**
 * What the two web stacks' innermost filters share: who makes a request, whether its caller's caps let it in, and on what terms it
 * takes a slot. With {@code http.admission} off no request takes one, and the rest is the same.
 */
final class HttpAdmission {
    private static final List<String> STREAMING_TYPES =
            List.of("text/event-stream", "application/x-ndjson", "application/jsonl", "multipart/x-mixed-replace");

    private final Spi spi;
    private final @Nullable RouteTable routes;
    private final ActuatorRequests actuator;
    private final @Nullable String priorityHeader;
    private final KnownRoutes knownRoutes;
    private final RequestResolvers resolvers;
    private final IdleRequests idleRequests;

    /**
     * A request on its way in.
     *
     * @param likely gives the route that it is probably for
     * @param slot has yet to be asked for. Null for a request that takes none and has no priority to send on
     */
    record Applicant(
            Call call, Supplier<Operation> likely, @Nullable HeldSlot slot) {}

    /** With no routes, no request takes a slot. */
    HttpAdmission(
            Spi spi,
            HttpAccounting accounting,
            @Nullable RouteTable routes,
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

    boolean takesSlots() {
        return routes != null;
    }

    /** Returns whether there is anything to do for any request. */
    boolean isNeeded() {
        return takesSlots() || resolvers.namesCallers();
    }

    /**
     * Gives a request what its headers say of its caller and priority. Returns null if it is none of ours.
     *
     * @param billed the attribute in which the accounting filter leaves the request. gRPC over servlets has none
     * @param path as the app's request mappings see it
     */
    @Nullable
    Applicant start(
            @Nullable Object billed, String method, PathContainer path, Function<String, @Nullable String> headers) {
        if (!(billed instanceof Call call)) {
            return null;
        }
        call.setCaller(resolvers.callerIn(headers));
        return new Applicant(
                call,
                () -> knownRoutes.find(method, path),
                routes == null ? null : slotFor(call, routes, method, path, headers));
    }

    private @Nullable HeldSlot slotFor(
            Call call,
            RouteTable table,
            String method,
            PathContainer path,
            Function<String, @Nullable String> headers) {
        RouteTable.Treatment treatment = table.treatmentOf(method, path);
        boolean exempt = treatment.slot() == SlotMode.NONE;
        if (exempt && !spi.wiring().propagates(Propagated.PRIORITY)) {
            return null;
        }
        String announced = announcedMethod(method, headers);
        call.setPriority(
                (announced == null ? treatment : table.treatmentOf(announced, path)).priority(),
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

    /** Returns whether Actuator answers the path, so that the request has no caller and takes no slot. */
    boolean isActuators(PathContainer path) {
        return actuator.includes(path);
    }

    /** A management server on its own port gets the app's web filters, but has a context of its own. */
    boolean isOnManagementPort(@Nullable ApplicationContext serving) {
        return actuator.haveOwnPortIn(serving);
    }

    /** Returns whether the request has to go through {@link #resolve} first. Looking its principal up may load a session. */
    boolean needsResolving(Applicant applicant) {
        return resolvers.hasRules(applicant.slot() != null);
    }

    void resolve(Applicant applicant, HttpRequest request, @Nullable Principal principal) {
        resolvers.resolveCaller(applicant.call(), request, principal);
        if (applicant.slot() != null) {
            resolvers.resolvePriority(applicant.call(), request, principal);
        }
    }

    /** Returns null if the caller's caps let the request in. */
    @Nullable
    HttpRefusal meetCaps(Applicant applicant) {
        CapRefusal refusal = applicant.call().meetCaps(applicant.likely());
        return refusal == null ? null : HttpRefusal.overCap(refusal);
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

    HttpRefusal noSlot(RefusalReason reason) {
        return HttpRefusal.noSlot(
                reason, spi.configuration().settings().general().get(StarterKeys.MAX_WAIT));
    }
}
