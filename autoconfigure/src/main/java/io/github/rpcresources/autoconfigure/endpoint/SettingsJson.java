package io.github.rpcresources.autoconfigure.endpoint;

import io.github.rpcresources.spi.Names;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.json.JsonParseException;
import org.springframework.boot.json.JsonParser;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.boot.json.JsonWriter;

/** The JSON that the admin endpoint takes: a request's body, or several settings as one object. */
final class SettingsJson {
    static final int MAX_BYTES = 64 * 1024;

    private static final String FIELD = "settings";
    private static final String BAD_SETTINGS = "settings must be a JSON object, such as {\"slots.limit\": \"8\"}";
    private static final String BAD_BODY =
            "The body must be a JSON object, such as {\"key\": \"slots.limit\", \"value\": \"8\"}";

    /** Each parser sets up a JSON library anew, which costs more than all the rest of a change. */
    private static final JsonParser PARSER = JsonParserFactory.getJsonParser();

    private SettingsJson() {}

    static AdminRefusal tooLarge() {
        return new AdminRefusal(
                AdminRefusal.STATUS_TOO_LARGE, "A request may have at most " + MAX_BYTES / 1024 + " KB of JSON");
    }

    static void checkSize(long bytes) throws AdminRefusal {
        if (bytes > MAX_BYTES) {
            throw tooLarge();
        }
    }

    static Map<String, String> parse(String settings) throws AdminRefusal {
        checkSize(settings.length());
        return texts(objectIn(settings, BAD_SETTINGS));
    }

    /**
     * Actuator reads a request's body as a map of strings, and so refuses one that has an object in it. This turns the
     * object under {@code settings} into JSON text.
     */
    static byte[] quoteSettings(byte[] body) throws AdminRefusal {
        checkSize(body.length);
        Map<String, Object> fields = new LinkedHashMap<>(objectIn(new String(body, StandardCharsets.UTF_8), BAD_BODY));
        fields.values().removeIf(value -> value == null);
        if (fields.get(FIELD) instanceof Map<?, ?> settings) {
            fields.put(FIELD, JsonWriter.standard().writeToString(texts(settings)));
        }
        return bytesOf(texts(fields));
    }

    static byte[] bytesOf(Map<String, ?> fields) {
        return JsonWriter.standard().writeToString(fields).getBytes(StandardCharsets.UTF_8);
    }

    private static Map<String, Object> objectIn(String json, String otherwise) throws AdminRefusal {
        try {
            @Nullable Map<String, Object> object = PARSER.parseMap(json);
            if (object == null) {
                throw AdminRefusal.badRequest(otherwise);
            }
            return object;
        } catch (JsonParseException e) {
            throw AdminRefusal.badRequest(otherwise);
        }
    }

    private static Map<String, String> texts(Map<?, ?> object) throws AdminRefusal {
        Map<String, String> texts = new LinkedHashMap<>();
        for (var entry : object.entrySet()) {
            Object value = entry.getValue();
            if (value == null || value instanceof Map || value instanceof List) {
                throw AdminRefusal.badRequest("'" + Names.clean(entry.getKey().toString())
                        + "' needs one plain value. Write whole keys with dots, as in {\"slots.limit\": \"8\"}");
            }
            texts.put(entry.getKey().toString(), value.toString());
        }
        return texts;
    }
}
