package io.github.rpcresources.spi;

import io.github.rpcresources.spi.settings.SlotLimit;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The operations of HTTP requests. A route is a request method and the pattern of a handler, and has a row of figures. */
public interface Routes {
    /** Returns a route, and gives it a row and meters if it is new. Past a cap, routes share a row called {@code other}. */
    Operation get(String method, String pattern);

    /** Likewise, for a route that only reports on the server. Its requests are not load, and are no sign that clients are served. */
    Operation getHousekeeping(String method, String pattern);

    /** Returns a route only if it is known already. That takes no lock, and registers no meter. */
    @Nullable
    Operation find(String method, String pattern);

    /** Returns the route of requests that reach no handler. */
    Operation unmatched();

    /** Makes a route that has no row and no meters. The slot pool still learns how long its requests take. */
    Operation unlisted();

    /**
     * Replaces the caps that {@link Call#admission} can name, from one thread at a time. A name that had a cap before
     * keeps the slots that are held under it.
     */
    void setLimits(Map<String, SlotLimit> byName);
}
