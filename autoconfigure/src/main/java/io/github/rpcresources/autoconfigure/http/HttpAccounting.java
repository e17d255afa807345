package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.autoconfigure.internal.RouteMatch;
import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.Calls;
import io.github.rpcresources.spi.Operation;
import io.github.rpcresources.spi.Routes;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the two web stacks' outermost filters share: starting a request, and finding its route's row. */
final class HttpAccounting {
    /** The request attribute that holds the {@link Call}. */
    static final String REQUEST = Call.class.getName();

    private static final String UNKNOWN_METHOD = "OTHER";

    private final Calls calls;
    private final Routes routes;
    private final boolean listed;
    private final Operation unmatched;

    /** Unless routes are {@code listed}, requests are measured only for admission's sake, and have no rows. */
    HttpAccounting(Calls calls, boolean listed) {
        this.calls = calls;
        this.routes = calls.routes();
        this.listed = listed;
        this.unmatched = listed ? routes.unmatched() : routes.unlisted();
    }

    /** Starts a request whose route will be {@linkplain #noteHandler noted}. */
    Call start() {
        return calls.begin(unmatched, null);
    }

    /** Starts a request, and looks for its handler's pattern whenever it is charged, on any thread. */
    Call start(String method, Supplier<@Nullable Object> pattern, Supplier<@Nullable Object> handler) {
        return calls.begin(unmatched, mayAddRow -> {
            Object chosen = pattern.get();
            if (chosen == null) {
                return null;
            }
            return mayAddRow ? rowOf(method, chosen, handler.get()) : routes.find(known(method), chosen.toString());
        });
    }

    /** Takes the attributes in which Spring leaves a request's handler and its pattern, once it has chosen one. */
    void noteHandler(Call request, String method, @Nullable Object pattern, @Nullable Object handler) {
        if (pattern != null) {
            request.bind(rowOf(method, pattern, handler));
        }
    }

    private Operation rowOf(String method, Object pattern, @Nullable Object handler) {
        Operation row = listed ? routes.find(known(method), pattern.toString()) : unmatched;
        if (row != null) {
            return row;
        }
        return ActuatorRequests.areHandledBy(handler)
                ? routes.getHousekeeping(known(method), pattern.toString())
                : routes.get(known(method), pattern.toString());
    }

    /** Returns a route that the slot pool tells from all others. Ask once for each mapping. */
    Operation routeOf(String method, String pattern) {
        return listed ? routes.get(known(method), pattern) : routes.unlisted();
    }

    Operation unmatched() {
        return unmatched;
    }

    /** Callers may invent methods. */
    private static String known(String method) {
        return RouteMatch.isMethod(method) ? method : UNKNOWN_METHOD;
    }
}
