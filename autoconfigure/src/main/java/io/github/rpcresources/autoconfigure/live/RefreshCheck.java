package io.github.rpcresources.autoconfigure.live;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.internal.PropertiesInForce;
import io.github.rpcresources.autoconfigure.internal.PropertiesReader;
import io.github.rpcresources.autoconfigure.internal.PropertyNames;
import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.spi.settings.Settings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.event.SmartApplicationListener;
import org.springframework.core.env.Environment;

/**
 * Names the properties that Spring Cloud's refresh has changed, since they are read only at startup. It compares the environment
 * with startup's, and not by the event's keys, which leave out a key whose placeholder has changed.
 */
final class RefreshCheck implements SmartApplicationListener {
    private static final Log log = LogFactory.getLog(LiveSettings.class);
    static final String EVENT = "org.springframework.cloud.context.environment.EnvironmentChangeEvent";

    /** The value is empty if the key was removed. */
    private record Changed(ConfigurationPropertyName name, String value, Advice advice) {}

    private final Environment environment;
    private final PropertiesInForce properties;
    private final Advisor advisor;
    private final Map<ConfigurationPropertyName, String> atStartup;
    private volatile List<Changed> changed = List.of();

    RefreshCheck(Environment environment, PropertiesInForce properties, Advisor advisor) {
        this.advisor = advisor;
        this.environment = environment;
        this.properties = properties;
        this.atStartup = new PropertiesReader(environment).everyKey();
    }

    @Override
    public boolean supportsEventType(Class<? extends ApplicationEvent> type) {
        return type.getName().equals(EVENT);
    }

    @Override
    public synchronized void onApplicationEvent(ApplicationEvent event) {
        try {
            changed = compare();
            advisor.checkSetup();
        } catch (RuntimeException e) {
            log.warn(
                    "The refreshed " + Settings.PREFIX + " properties cannot be read. Those of startup stay in force",
                    e);
        }
    }

    /** Leaves out a value that an override has put in force. */
    List<Advice> advice() {
        return changed.stream()
                .filter(change -> !properties.isInForce(change.name, change.value))
                .map(Changed::advice)
                .toList();
    }

    private List<Changed> compare() {
        Map<ConfigurationPropertyName, String> now = new PropertiesReader(environment).everyKey();
        Map<ConfigurationPropertyName, String> values = new TreeMap<>();
        Stream.concat(atStartup.keySet().stream(), now.keySet().stream())
                .filter(name -> !now.getOrDefault(name, "").equals(atStartup.getOrDefault(name, "")))
                .forEach(name -> values.put(name, now.getOrDefault(name, "")));
        String otherwise = startupError()
                .map(error -> "The app would not start as it is now configured. " + error)
                .orElse("It takes a restart.");
        List<Changed> found = new ArrayList<>();
        values.forEach((name, value) -> {
            Map<String, String> override = overrideFor(name, value, values);
            String finding = "A refresh has changed " + Names.clean(name.toString()) + " from "
                    + quoted(atStartup.getOrDefault(name, "")) + " to " + quoted(value) + ", which has no effect.";
            String suggestion = override.isEmpty()
                    ? otherwise
                    : "It takes a restart, or an override through the admin endpoint or the LiveSettings bean.";
            found.add(
                    new Changed(name, value, new Advice(Names.clean(name.toString()), finding, suggestion, override)));
        });
        return List.copyOf(found);
    }

    private Optional<String> startupError() {
        try {
            var unused = new PropertiesReader(environment).read();
            return Optional.empty();
        } catch (RuntimeException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    /** Returns the settings that would put the value in force, if any would. A new entry's keys work only together. */
    private Map<String, String> overrideFor(
            ConfigurationPropertyName name, String value, Map<ConfigurationPropertyName, String> all) {
        Map<ConfigurationPropertyName, String> entry = new TreeMap<>(all);
        entry.keySet().removeIf(other -> !other.getParent().equals(name.getParent()));
        Map<String, String> settings = new LinkedHashMap<>();
        Stream.of(Map.of(name, value), entry)
                .filter(values -> properties.engineFollows() && properties.accepts(values))
                .findFirst()
                .ifPresent(values -> values.forEach((key, text) -> settings.put(PropertyNames.keyOf(key), text)));
        return settings;
    }

    private static String quoted(String value) {
        return value.isEmpty() ? "unset" : "'" + Names.clean(value) + "'";
    }
}
