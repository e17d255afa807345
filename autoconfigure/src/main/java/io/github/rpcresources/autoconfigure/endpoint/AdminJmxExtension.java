package io.github.rpcresources.autoconfigure.endpoint;

import java.util.Map;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.jmx.annotation.EndpointJmxExtension;
import org.springframework.lang.Nullable;

/** The admin endpoint over JMX. A refusal is an {@link IllegalArgumentException}, which any client can read. */
@EndpointJmxExtension(endpoint = AdminEndpoint.class)
final class AdminJmxExtension {
    private static final String BY = "a JMX client";

    private final AdminEndpoint admin;

    AdminJmxExtension(AdminEndpoint admin) {
        this.admin = admin;
    }

    @ReadOperation
    public Map<String, Object> settings() {
        return answer(admin::settings);
    }

    @WriteOperation
    public Map<String, Object> override(String key, String value, @Nullable String ttl) {
        return answer(() -> admin.override(Map.of(key, value), ttl, BY));
    }

    /** Takes the keys and their values as a JSON object. */
    @WriteOperation
    public Map<String, Object> overrideAll(String settings, @Nullable String ttl) {
        return answer(() -> admin.override(SettingsJson.parse(settings), ttl, BY));
    }

    @DeleteOperation
    public Map<String, Object> endOverride(String key) {
        return answer(() -> admin.endOverride(key, BY));
    }

    @DeleteOperation
    public Map<String, Object> cancelCall(String id) {
        return answer(() -> admin.cancelCall(id, BY));
    }

    private static Map<String, Object> answer(AdminRequest request) {
        try {
            return request.carryOut();
        } catch (AdminRefusal e) {
            throw new IllegalArgumentException(e.getMessage());
        }
    }
}
