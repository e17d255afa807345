package io.github.rpcresources.autoconfigure.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.internal.EngineSettings;
import io.github.rpcresources.policy.internal.MethodMatch;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.util.StringUtils;

/**
 * The properties that the app started with, and whatever has been laid over them since. New values take the very path
 * that startup's did, and so meet the same checks and the same errors.
 */
public final class PropertiesInForce {
    /** What only Spring's beans read, when they are made. The engine knows its own such settings. */
    private static final List<ConfigurationPropertyName> READ_AT_STARTUP = Stream.of(
                    "enabled",
                    "http.enabled",
                    "http.admission",
                    "http.priority-header",
                    "metrics.enabled",
                    "metrics.fast-observations",
                    "slots.priority-header",
                    "slots.propagate-priority",
                    "slots.propagate-except",
                    "slots.retry-pushback",
                    "executor.shutdown-grace-period")
            .map(PropertiesReader::nameOf)
            .toList();

    private static final ConfigurationPropertyName ROUTES = PropertiesReader.nameOf("routes");

    private final PropertiesMapper configured;
    private final Engine engine;
    private final List<Consumer<List<RouteRule>>> routeWatchers = new CopyOnWriteArrayList<>();
    private volatile PropertiesMapper current;
    private volatile Set<ConfigurationPropertyName> overridden = Set.of();

    public PropertiesInForce(PropertiesMapper configured, Engine engine) {
        this.configured = configured;
        this.engine = engine;
        this.current = configured;
        engine.wiring()
                .noteLabels(() -> methodLabels().entrySet().stream()
                        .collect(Collectors.toMap(entry -> entry.getKey().toString(), Map.Entry::getValue)));
    }

    public RpcResourcesProperties get() {
        return current.properties();
    }

    /** Gives the watcher the routes now, and after each change. It must not throw. */
    public synchronized void watchRoutes(Consumer<List<RouteRule>> watcher) {
        watcher.accept(current.routes());
        routeWatchers.add(watcher);
    }

    /** Returns the value that a key has with no override, or null if it has none. */
    public @Nullable String configuredValue(ConfigurationPropertyName name) {
        String text = configured.textOf(name);
        return StringUtils.hasLength(text) ? text : null;
    }

    /** Returns the text of each key that is set. */
    Map<ConfigurationPropertyName, String> written() {
        return current.written();
    }

    Map<RouteMatch, String> routeLabels() {
        PropertiesMapper inForce = current;
        Map<RouteMatch, String> labels = new TreeMap<>(RouteMatch.MOST_SPECIFIC_FIRST);
        inForce.properties()
                .routes()
                .forEach((label, entry) ->
                        labels.put(RouteMatch.parse(requireNonNull(entry.match())), inForce.inAKey("routes", label)));
        return labels;
    }

    Map<MethodMatch, String> methodLabels() {
        return current.methodLabels();
    }

    /** Returns a key's value in force, and where it is from. It is empty if the key is unset and has no default. */
    Optional<AppliedSetting> find(String key) {
        ConfigurationPropertyName name = PropertiesReader.nameOf(key);
        PropertiesMapper inForce = current;
        String value = inForce.textOf(name);
        if (value == null || value.isEmpty()) {
            return Optional.empty();
        }
        String source = overridden.contains(name)
                ? "an override"
                : configured
                        .originOf(name)
                        .orElse(inForce.isWritten(name) ? "the configuration" : AppliedSetting.DEFAULT);
        return Optional.of(new AppliedSetting(key.substring(key.lastIndexOf('.') + 1), value, key, source));
    }

    /** Returns whether a key has this text now. An empty one stands for unset. */
    public boolean isInForce(ConfigurationPropertyName name, String text) {
        PropertiesMapper inForce = current;
        return text.equals(inForce.written().get(name)) || (!text.isEmpty() && text.equals(inForce.textOf(name)));
    }

    public synchronized boolean engineFollows() {
        return settingsOf(current).equals(engine.settings());
    }

    /** Throws {@link IllegalStateException} if the engine's settings are not these properties', and would be lost. */
    public void checkEngineFollows() {
        if (!engineFollows()) {
            throw new IllegalStateException(
                    "These properties cannot be overridden, since the settings in force come from"
                            + " somewhere else: the app's own RpcResources bean, or a parent context. Nothing was changed");
        }
    }

    /** Returns whether {@link #layOver} would take these. */
    public boolean accepts(Map<ConfigurationPropertyName, String> overrides) {
        try {
            var unused = checked(overrides);
            return true;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    /**
     * Puts the configured properties in force with these values over them, in place of any earlier ones.
     *
     * @throws IllegalArgumentException if they cannot work, or take a restart, in which case nothing changes
     */
    public synchronized void layOver(Map<ConfigurationPropertyName, String> overrides) {
        Checked wanted = checked(overrides);
        engine.reconfigure(wanted.settings);
        current = wanted.properties;
        overridden = Set.copyOf(overrides.keySet());
        routeWatchers.forEach(watcher -> watcher.accept(wanted.properties.routes()));
    }

    private record Checked(PropertiesMapper properties, EngineSettings settings) {}

    private Checked checked(Map<ConfigurationPropertyName, String> overrides) {
        if (overrides.isEmpty()) {
            return new Checked(configured, settingsOf(configured));
        }
        overrides.keySet().forEach(this::checkIsLive);
        try {
            PropertiesMapper wanted = configured.overriddenBy(overrides);
            EngineSettings settings = settingsOf(wanted);
            for (ConfigurationPropertyName name : overrides.keySet()) {
                if (wanted.textOf(name) == null) {
                    throw new IllegalArgumentException(name + " is a section. Give one of the keys under it");
                }
            }
            engine.checkCanTake(settings);
            return new Checked(wanted, settings);
        } catch (InvalidConfigurationPropertyValueException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    private void checkIsLive(ConfigurationPropertyName name) {
        if (READ_AT_STARTUP.stream().anyMatch(key -> key.equals(name) || key.isAncestorOf(name))) {
            throw new IllegalArgumentException("It takes a restart to change " + name + ". Nothing was changed");
        }
        if (ROUTES.isAncestorOf(name) && routeWatchers.isEmpty()) {
            throw new IllegalArgumentException(
                    "Routes have no effect, since HTTP requests take no slots. It takes a restart"
                            + " to set rpc-resources.http.admission=true. Nothing was changed");
        }
    }

    private EngineSettings settingsOf(PropertiesMapper properties) {
        UnaryOperator<Runnable> decorator = engine.settings().executor().taskDecorator();
        return properties
                .toSettings()
                .executor(options -> options.taskDecorator(decorator))
                .build();
    }
}
