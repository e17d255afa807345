package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.spi.Failure;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.util.DisconnectedClientHelper;

/** Says what the end of an HTTP request counts as. */
final class HttpFailures {
    static final Failure CANCELLED = new Failure("cancelled", Failure.Blame.CLIENT);

    /** It logs at the debug level. Its plain check is not public in Spring 6.1.1. */
    private static final DisconnectedClientHelper DISCONNECTS =
            new DisconnectedClientHelper(HttpAccountingAutoConfiguration.class.getName());

    private HttpFailures() {}

    static @Nullable Failure ofStatus(int status) {
        if (status < HttpStatus.BAD_REQUEST.value()) {
            return null;
        }
        Failure.Blame blame = status == HttpStatus.GATEWAY_TIMEOUT.value()
                ? Failure.Blame.DEADLINE
                : status >= HttpStatus.INTERNAL_SERVER_ERROR.value() ? Failure.Blame.SERVER : Failure.Blame.CLIENT;
        return new Failure(Integer.toString(status), blame);
    }

    /**
     * For a throw that nothing has turned into a status. A broken connection is the client's only if it was met in the request or
     * the response, since one to a database looks the same.
     */
    static @Nullable Failure ofThrown(Throwable thrown, boolean committed) {
        return (committed || thrown instanceof IOException)
                        && DISCONNECTS.checkAndLogClientDisconnectedException(thrown)
                ? CANCELLED
                : ofStatus(HttpStatus.INTERNAL_SERVER_ERROR.value());
    }
}
