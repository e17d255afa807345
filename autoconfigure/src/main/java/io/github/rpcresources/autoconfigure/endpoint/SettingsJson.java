package io.github.rpcresources.autoconfigure.endpoint;

import io.github.rpcresources.util.internal.Names;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.json.JsonParseException;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.boot.json.JsonWriter;

/** Several settings as one JSON object. */
final class SettingsJson {
    private static final String FIELD = "settings";

    private SettingsJson() {}

    static Map<String, String> parse(String json) throws AdminRefusal {
        Map<String, String> settings = new LinkedHashMap<>();
        try {
            for (var entry : JsonParserFactory.getJsonParser().parseMap(json).entrySet()) {
                Object value = entry.getValue();
                if (value == null || value instanceof Map || value instanceof List) {
                    throw AdminRefusal.badRequest("'" + Names.clean(entry.getKey())
                            + "' needs one plain value. Write whole keys with dots, as in {\"slots.limit\": \"8\"}");
                }
                settings.put(entry.getKey(), value.toString());
            }
        } catch (JsonParseException e) {
            throw AdminRefusal.badRequest("settings must be a JSON object, such as {\"slots.limit\": \"8\"}");
        }
        return settings;
    }

    /**
     * Actuator reads a request's body as a map of strings, and so refuses one that has an object in it. This turns the
     * object under {@code settings} into JSON text, and leaves any other body for Actuator to judge.
     */
    static byte[] quoteSettings(byte[] body) {
        try {
            Map<String, Object> fields = new LinkedHashMap<>(
                    JsonParserFactory.getJsonParser().parseMap(new String(body, StandardCharsets.UTF_8)));
            if (fields.get(FIELD) instanceof Map<?, ?> settings) {
                fields.put(FIELD, JsonWriter.standard().writeToString(settings));
                return JsonWriter.standard().writeToString(fields).getBytes(StandardCharsets.UTF_8);
            }
            return body;
        } catch (JsonParseException e) {
            return body;
        }
    }
}
