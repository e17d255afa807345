package io.github.rpcresources.autoconfigure.endpoint;

import java.security.Principal;
import java.util.Map;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;
import org.springframework.lang.Nullable;

/** The admin endpoint over HTTP. Boot 3.5 knows an optional parameter only by Spring's own {@code Nullable}. */
@EndpointWebExtension(endpoint = AdminEndpoint.class)
final class AdminWebExtension {
    private final AdminEndpoint admin;
    private final ProfileRequests profiles;

    AdminWebExtension(AdminEndpoint admin, ProfileRequests profiles) {
        this.admin = admin;
        this.profiles = profiles;
    }

    @ReadOperation
    public WebEndpointResponse<Object> read(
            @Selector String section,
            @Nullable String mode,
            @Nullable String seconds,
            @Nullable String method,
            @Nullable String route,
            @Nullable String job,
            @Nullable String group) {
        return json(() -> switch (section) {
            case "profile" -> JsonTree.of(profiles.take(mode, seconds, method, route, job, group));
            case "settings" -> admin.settings();
            default -> throw AdminRefusal.notFound("GET takes profile or settings");
        });
    }

    @ReadOperation(produces = "text/plain;charset=UTF-8")
    public WebEndpointResponse<Object> collapsedProfile(
            @Selector String section,
            @Nullable String mode,
            @Nullable String seconds,
            @Nullable String method,
            @Nullable String route,
            @Nullable String job,
            @Nullable String group) {
        try {
            if (!section.equals("profile")) {
                throw AdminRefusal.notFound("Only profile comes as plain text");
            }
            return new WebEndpointResponse<>(
                    profiles.take(mode, seconds, method, route, job, group).collapsed());
        } catch (AdminRefusal e) {
            return new WebEndpointResponse<>(e.getMessage() + "\n", e.status);
        }
    }

    /** Takes {@code settings} as JSON text, which {@link SettingsJson#quoteSettings} has made of an object. */
    @WriteOperation
    public WebEndpointResponse<Object> write(
            SecurityContext security,
            @Selector String section,
            @Nullable String key,
            @Nullable String value,
            @Nullable String settings,
            @Nullable String ttl) {
        return json(() -> switch (section) {
            case "settings" -> admin.override(requested(key, value, settings), ttl, principalOf(security));
            case "check" -> admin.check();
            default -> throw AdminRefusal.notFound("POST takes settings or check");
        });
    }

    private static Map<String, String> requested(
            @Nullable String key, @Nullable String value, @Nullable String settings) throws AdminRefusal {
        if (settings != null && key == null && value == null) {
            return SettingsJson.parse(settings);
        }
        if (settings == null && key != null && value != null) {
            return Map.of(key, value);
        }
        throw AdminRefusal.badRequest(
                "Give either a key and a value, as in {\"key\": \"slots.limit\", \"value\": \"8\"}, or settings, as in {\"settings\": {\"slots.limit\": \"8\"}}");
    }

    @DeleteOperation
    public WebEndpointResponse<Object> delete(
            SecurityContext security, @Selector String section, @Selector String name) {
        return json(() -> switch (section) {
            case "settings" -> admin.endOverride(name, principalOf(security));
            case "calls" -> admin.cancelCall(name, principalOf(security));
            default -> throw AdminRefusal.notFound("DELETE takes settings/{key} or calls/{id}");
        });
    }

    @Nullable
    private static String principalOf(SecurityContext security) {
        Principal principal = security.getPrincipal();
        return principal == null ? null : principal.getName();
    }

    private static WebEndpointResponse<Object> json(AdminRequest request) {
        try {
            return new WebEndpointResponse<>(OperationResponseBody.of(request.carryOut()));
        } catch (AdminRefusal e) {
            return new WebEndpointResponse<>(OperationResponseBody.of(e.answer()), e.status);
        }
    }
}
