package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.autoconfigure.internal.RouteMatch;
import io.github.rpcresources.call.internal.ActiveRequest;
import io.github.rpcresources.call.internal.Route;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.internal.RouteRegistry;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the two web stacks' outermost filters share: starting a request, and finding its route's row. */
final class HttpAccounting {
    /** The request attribute that holds the {@link ActiveRequest}. */
    static final String REQUEST = ActiveRequest.class.getName();

    private static final String UNKNOWN_METHOD = "OTHER";

    private final Engine engine;
    private final RouteRegistry routes;
    private final boolean listed;
    private final Route unmatched;

    /** Unless routes are {@code listed}, requests are measured only for admission's sake, and have no rows. */
    HttpAccounting(Engine engine, boolean listed) {
        this.engine = engine;
        this.routes = engine.routes();
        this.listed = listed;
        this.unmatched = listed ? routes.unmatched() : routes.unlisted();
    }

    /** Starts a request whose route will be {@linkplain #noteHandler noted}. */
    ActiveRequest start() {
        return new ActiveRequest(engine.ledger(), engine.pools().server(), unmatched, mayAddRow -> null);
    }

    /** Starts a request, and looks for its handler's pattern whenever it is charged, on any thread. */
    ActiveRequest start(String method, Supplier<@Nullable Object> pattern) {
        return new ActiveRequest(engine.ledger(), engine.pools().server(), unmatched, mayAddRow -> {
            Object chosen = pattern.get();
            if (chosen == null) {
                return null;
            }
            return mayAddRow ? routeOf(method, chosen.toString()) : routes.find(known(method), chosen.toString());
        });
    }

    /** Takes the attribute in which Spring leaves the pattern of a request's handler, once it has chosen one. */
    void noteHandler(ActiveRequest request, String method, @Nullable Object pattern) {
        if (pattern != null) {
            request.setRoute(routeOf(method, pattern.toString()));
        }
    }

    Route routeOf(String method, String pattern) {
        return listed ? routes.get(known(method), pattern) : unmatched;
    }

    /** Callers may invent methods. */
    private static String known(String method) {
        return RouteMatch.isMethod(method) ? method : UNKNOWN_METHOD;
    }
}
