package io.github.rpcresources.autoconfigure.endpoint;

import io.github.rpcresources.profile.internal.Profile;
import io.github.rpcresources.profile.internal.ProfileException;
import io.github.rpcresources.profile.internal.Profiler;
import io.github.rpcresources.util.internal.Names;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.lang.Nullable;
import org.springframework.util.StringUtils;

/** Whatever shows the app's code. Boot 3.5 knows an optional parameter only by Spring's own {@code Nullable}. */
@WebEndpoint(id = AdminEndpoint.ID, defaultAccess = Access.NONE)
final class AdminEndpoint {
    static final String ID = "rpcresourcesadmin";

    private static final String PROFILE = "profile";
    private static final Duration DEFAULT_DURATION = Duration.ofSeconds(10);

    private final Profiler profiler;

    AdminEndpoint(Profiler profiler) {
        this.profiler = profiler;
    }

    @ReadOperation
    public WebEndpointResponse<Object> profile(
            @Selector String section,
            @Nullable String seconds,
            @Nullable String method,
            @Nullable String route,
            @Nullable String group) {
        return answer(
                section,
                () -> profiler.take(durationOf(seconds), ownerOf(method, route, group)),
                profile -> OperationResponseBody.of(JsonTree.of(profile)),
                error -> OperationResponseBody.of(Map.of("error", error)));
    }

    @ReadOperation(produces = "text/plain;charset=UTF-8")
    public WebEndpointResponse<Object> collapsedProfile(
            @Selector String section,
            @Nullable String seconds,
            @Nullable String method,
            @Nullable String route,
            @Nullable String group) {
        return answer(
                section,
                () -> profiler.take(durationOf(seconds), ownerOf(method, route, group)),
                Profile::collapsed,
                error -> error + "\n");
    }

    private interface Request {
        Profile take() throws ProfileException;
    }

    private static WebEndpointResponse<Object> answer(
            String section, Request request, Function<Profile, Object> body, Function<String, Object> errorBody) {
        if (!section.equals(PROFILE)) {
            return new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND);
        }
        try {
            return new WebEndpointResponse<>(body.apply(request.take()));
        } catch (ProfileException e) {
            int status = switch (e.kind()) {
                case BAD_REQUEST -> WebEndpointResponse.STATUS_BAD_REQUEST;
                case BUSY -> WebEndpointResponse.STATUS_TOO_MANY_REQUESTS;
                case UNAVAILABLE -> WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE;
            };
            return new WebEndpointResponse<>(errorBody.apply(String.valueOf(e.getMessage())), status);
        }
    }

    private static Duration durationOf(@Nullable String seconds) throws ProfileException {
        if (seconds == null || seconds.isBlank()) {
            return DEFAULT_DURATION;
        }
        try {
            return DurationStyle.detectAndParse(seconds.strip(), ChronoUnit.SECONDS);
        } catch (IllegalArgumentException e) {
            throw new ProfileException(
                    ProfileException.Kind.BAD_REQUEST,
                    "seconds must be a whole number, such as 10, or have a unit, such as 500ms, but was '"
                            + Names.clean(seconds) + "'");
        }
    }

    @Nullable
    private static String ownerOf(@Nullable String method, @Nullable String route, @Nullable String group)
            throws ProfileException {
        List<String> given = Stream.of(method, route, group)
                .filter(StringUtils::hasText)
                .map(String::strip)
                .toList();
        if (given.size() > 1) {
            throw new ProfileException(ProfileException.Kind.BAD_REQUEST, "Give only one of method, route and group");
        }
        return given.isEmpty() ? null : given.get(0);
    }
}
