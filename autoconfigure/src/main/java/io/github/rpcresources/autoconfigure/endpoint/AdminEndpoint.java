package io.github.rpcresources.autoconfigure.endpoint;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.live.LiveSettings;
import io.github.rpcresources.spi.Control;
import io.github.rpcresources.spi.ControlException;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.spi.settings.ValueType;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;

/**
 * Whatever changes the server. It has no operations of its own, since HTTP wants paths and statuses where JMX wants names
 * and exceptions: each has an extension that calls these methods.
 */
@Endpoint(id = AdminEndpoint.ID, defaultAccess = Access.NONE)
final class AdminEndpoint {
    static final String ID = "rpcresourcesadmin";

    /** A request for the settings that has this header gets it back with Spring Security's CSRF header: its name, a space, and the token. */
    static final String CSRF_HEADER = "X-Rpc-Resources-Csrf";

    private static final Log log = LogFactory.getLog(LiveSettings.class);
    private static final Duration DEFAULT_TTL = Duration.ofHours(1);

    private final LiveSettings live;
    private final Control control;
    private final AdminAccess access;

    AdminEndpoint(LiveSettings live, Control control, AdminAccess access) {
        this.live = live;
        this.control = control;
        this.access = access;
    }

    Map<String, Object> settings() throws AdminRefusal {
        access.checkRead();
        return Map.of("overrides", JsonTree.plain(live.overrides()));
    }

    Map<String, Object> override(Map<String, String> settings, @Nullable String ttl, @Nullable String by)
            throws AdminRefusal {
        access.checkWrite();
        try {
            List<Advice> warnings = live.override(settings, ttlOf(ttl), by);
            return Map.of("overrides", JsonTree.plain(live.overrides()), "warnings", JsonTree.plain(warnings));
        } catch (IllegalArgumentException e) {
            throw AdminRefusal.badRequest(e.getMessage());
        } catch (IllegalStateException e) {
            throw new AdminRefusal(AdminRefusal.STATUS_CONFLICT, e.getMessage());
        }
    }

    /** Changes nothing. A client that gets an answer may write, and has the right CSRF token. */
    Map<String, Object> check() throws AdminRefusal {
        access.checkWrite();
        return Map.of("mayWrite", true);
    }

    /** A bare number would be milliseconds to Spring, and seconds or minutes to whoever wrote it. */
    private static Duration ttlOf(@Nullable String ttl) throws AdminRefusal {
        if (ttl == null || ttl.isBlank()) {
            return DEFAULT_TTL;
        }
        var refusal = AdminRefusal.badRequest(
                "ttl must be a number and a unit of time, such as 30s, 10m or 2h, but was '" + Names.clean(ttl) + "'");
        if (ttl.length() > Names.MAX_LENGTH) {
            throw refusal;
        }
        try {
            return ValueType.TIME_WITH_UNIT.parse(ttl.strip());
        } catch (IllegalArgumentException e) {
            throw refusal;
        }
    }

    Map<String, Object> endOverride(String key, @Nullable String by) throws AdminRefusal {
        access.checkWrite();
        try {
            if (!live.end(key, by)) {
                throw AdminRefusal.notFound("'" + Names.clean(key) + "' is not overridden");
            }
            return settings();
        } catch (IllegalArgumentException e) {
            throw AdminRefusal.badRequest(e.getMessage());
        }
    }

    Map<String, Object> cancelCall(String typedId, @Nullable String by) throws AdminRefusal {
        access.checkWrite();
        String id = Names.clean(typedId.strip().toLowerCase(Locale.ROOT));
        try {
            String method = control.cancel(id);
            log.warn("Call " + id + " of " + method + " was cancelled"
                    + (by == null ? ", with no principal" : " by " + Names.clean(by)));
            return Map.of("cancelled", id, "method", method);
        } catch (ControlException e) {
            throw AdminRefusal.of(e);
        }
    }
}
