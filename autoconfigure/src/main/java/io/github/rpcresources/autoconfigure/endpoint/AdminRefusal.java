package io.github.rpcresources.autoconfigure.endpoint;

import io.github.rpcresources.spi.ControlException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;

/** A request that the admin endpoint will not carry out, with the HTTP status that says why. */
final class AdminRefusal extends Exception {
    static final int STATUS_FORBIDDEN = 403;
    static final int STATUS_CONFLICT = 409;
    static final int STATUS_TOO_LARGE = 413;

    private static final long serialVersionUID = 1L;

    final int status;

    AdminRefusal(int status, @Nullable String cause) {
        super(cause);
        this.status = status;
    }

    Map<String, Object> answer() {
        return Map.of("error", String.valueOf(getMessage()));
    }

    static AdminRefusal of(ControlException refused) {
        int status = switch (refused.kind()) {
            case BAD_REQUEST -> WebEndpointResponse.STATUS_BAD_REQUEST;
            case NOT_FOUND -> WebEndpointResponse.STATUS_NOT_FOUND;
            case TOO_LATE -> STATUS_CONFLICT;
            case BUSY -> WebEndpointResponse.STATUS_TOO_MANY_REQUESTS;
            case UNAVAILABLE -> WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE;
        };
        return new AdminRefusal(status, refused.getMessage());
    }

    static AdminRefusal badRequest(@Nullable String cause) {
        return new AdminRefusal(WebEndpointResponse.STATUS_BAD_REQUEST, cause);
    }

    static AdminRefusal notFound(String cause) {
        return new AdminRefusal(WebEndpointResponse.STATUS_NOT_FOUND, cause);
    }
}
