package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.CallerHeader;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.WarnOnce;
import io.github.rpcresources.spi.settings.StarterKeys;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.security.Principal;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpRequest;

/** Names a request's caller, and gives the app's own rules the last word on that and on its priority. */
final class RequestResolvers {
    private final @Nullable String callerHeader;
    private final @Nullable HttpCallerResolver callerResolver;
    private final @Nullable HttpPriorityResolver priorityResolver;
    private final WarnOnce callerFailed = new WarnOnce(HttpCallerResolver.class);
    private final WarnOnce priorityFailed = new WarnOnce(HttpPriorityResolver.class);

    RequestResolvers(
            Spi spi, @Nullable HttpCallerResolver callerResolver, @Nullable HttpPriorityResolver priorityResolver) {
        this.callerHeader = callerResolver == null
                ? spi.configuration().settings().general().given(StarterKeys.CALLER_HEADER)
                : null;
        this.callerResolver = callerResolver;
        this.priorityResolver = priorityResolver;
        if (callerResolver != null) {
            spi.calls().nameCallers();
            spi.wiring().noteHttpCallerResolver();
        }
    }

    /** Returns whether a header or a rule names callers. */
    boolean namesCallers() {
        return callerHeader != null || callerResolver != null;
    }

    /** Returns the caller as far as it is known before {@link #resolveCaller}. */
    @Nullable
    String callerIn(Function<String, @Nullable String> headers) {
        String value = callerHeader == null ? null : headers.apply(callerHeader);
        return value == null ? null : CallerHeader.decode(asText(value));
    }

    /** A server gives each byte of a header as one character. A value that is not the bytes of UTF-8 is text already. */
    private static String asText(String value) {
        try {
            ByteBuffer bytes = StandardCharsets.ISO_8859_1.newEncoder().encode(CharBuffer.wrap(value));
            return StandardCharsets.UTF_8.newDecoder().decode(bytes).toString();
        } catch (CharacterCodingException notUtf8) {
            return value;
        }
    }

    boolean hasRules(boolean needsPriority) {
        return callerResolver != null || (needsPriority && priorityResolver != null);
    }

    void resolveCaller(Call call, HttpRequest request, @Nullable Principal principal) {
        if (callerResolver != null) {
            try {
                call.setCaller(callerResolver.resolve(request, principal));
            } catch (RuntimeException e) {
                callerFailed.warn("The HttpCallerResolver failed, so requests have no caller's name when it does", e);
            }
        }
    }

    void resolvePriority(Call call, HttpRequest request, @Nullable Principal principal) {
        if (priorityResolver != null) {
            try {
                call.setResolvedPriority(priorityResolver.resolve(request, principal, call.priority()));
            } catch (RuntimeException e) {
                priorityFailed.warn(
                        "The HttpPriorityResolver failed, so requests get their configured priority when it does", e);
            }
        }
    }
}
