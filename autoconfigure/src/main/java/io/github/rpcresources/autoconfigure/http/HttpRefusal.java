package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.spi.CapRefusal;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import org.springframework.http.HttpStatus;

/** The answer to a request that is refused. */
record HttpRefusal(HttpStatus status, long retryAfterSeconds, String text) {
    static final String TYPE = "text/plain;charset=UTF-8";

    private static final long MAX_SECONDS_FOR_SLOT = 5;

    /** The client is told to come back about when today's queue will be gone. */
    static HttpRefusal noSlot(RefusalReason reason, Duration maxWait) {
        return new HttpRefusal(
                HttpStatus.SERVICE_UNAVAILABLE,
                Math.min(wholeSeconds(maxWait.toMillis()), MAX_SECONDS_FOR_SLOT),
                "The server has no slot for this request: " + reason.key());
    }

    static HttpRefusal overCap(CapRefusal refusal) {
        return new HttpRefusal(
                HttpStatus.TOO_MANY_REQUESTS, wholeSeconds(refusal.retryAfterMillis()), refusal.describe());
    }

    private static long wholeSeconds(long millis) {
        return (millis + 999) / 1000;
    }

    byte[] body() {
        return (text + "\n").getBytes(StandardCharsets.UTF_8);
    }
}
