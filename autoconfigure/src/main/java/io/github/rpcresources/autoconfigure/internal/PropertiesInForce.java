package io.github.rpcresources.autoconfigure.internal;

import io.github.rpcresources.autoconfigure.internal.PropertyNames.EntryName;
import io.github.rpcresources.spi.Configuration;
import io.github.rpcresources.spi.settings.InvalidSettingException;
import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.OperationRule;
import io.github.rpcresources.spi.settings.OperationRules;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.Values;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;

/**
 * The properties that the app started with, and whatever has been laid over them since. An override is written onto a copy
 * of startup's settings, so it meets the same checks and the same errors, and Boot reads nothing again.
 *
 * <p>These are the engine's settings too, unless the app has made its own {@code RpcResources}.
 */
public final class PropertiesInForce {
    private static final String OVERRIDE = "an override";

    private final Settings configured;
    private final Configuration engine;
    private final List<Consumer<OperationRules<RouteMatch>>> routeWatchers = new CopyOnWriteArrayList<>();
    private volatile Settings current;
    private volatile Map<ConfigurationPropertyName, String> overrides = Map.of();

    public PropertiesInForce(Settings configured, Configuration engine) {
        this.configured = configured;
        this.engine = engine;
        this.current = configured;
    }

    public Settings get() {
        return current;
    }

    /** Gives the watcher the routes now, and after each change. It must not throw. */
    public synchronized void watchRoutes(Consumer<OperationRules<RouteMatch>> watcher) {
        watcher.accept(RouteMatch.rulesOf(current));
        routeWatchers.add(watcher);
    }

    /** Returns the value that a key has with no override, or null if it has none. */
    public @Nullable String configuredValue(ConfigurationPropertyName name) {
        return textOf(name, configured);
    }

    /** Returns whether a key has this text now. An empty one stands for unset. */
    public boolean isInForce(ConfigurationPropertyName name, String text) {
        return text.equals(overrides.get(name)) || text.equals(textOf(name, current));
    }

    /** Returns a key's value as it was written, or else its default, if it has either. */
    private static @Nullable String textOf(ConfigurationPropertyName name, Settings settings) {
        Optional<Values> values =
                PropertyNames.entryOf(name).map(entry -> entry.in(settings)).orElse(Optional.of(settings.general()));
        return PropertyNames.declared(name)
                .map(key -> values.flatMap(found -> found.written(key))
                        .map(Values.Written::text)
                        .orElse(key.defaultText()))
                .filter(text -> !text.isEmpty())
                .orElse(null);
    }

    public synchronized boolean engineFollows() {
        return current.equals(engine.settings());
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
    public boolean accepts(Map<ConfigurationPropertyName, String> wanted) {
        try {
            engine.settings().checkCanBecome(overriddenBy(wanted));
            return true;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    /**
     * Puts the configured properties in force with these values over them, in place of any earlier ones. A placeholder stays
     * as it is written.
     *
     * @throws IllegalArgumentException if they cannot work, or take a restart, in which case nothing changes
     */
    public synchronized void layOver(Map<ConfigurationPropertyName, String> wanted) {
        Settings next = overriddenBy(wanted);
        engine.change(next);
        current = next;
        overrides = Map.copyOf(wanted);
        routeWatchers.forEach(watcher -> watcher.accept(RouteMatch.rulesOf(next)));
    }

    private Settings overriddenBy(Map<ConfigurationPropertyName, String> wanted) {
        Settings.Builder builder = configured.toBuilder();
        Map<EntryName, String> labels = new HashMap<>();
        try {
            wanted.forEach((name, text) -> {
                Key<?> key = keyToOverride(name, text);
                Values.Builder values = PropertyNames.entryOf(name)
                        .map(entry -> builder.entry(entry.section(), labels.computeIfAbsent(entry, this::labelOf)))
                        .orElse(builder.general());
                values.write(key, text, OVERRIDE);
            });
            return PropertiesReader.checked(builder);
        } catch (InvalidSettingException e) {
            throw refusal(PropertyNames.invalid(e));
        }
    }

    /** An entry that is configured keeps its spelling. */
    private String labelOf(EntryName entry) {
        return entry.in(configured).map(Values::label).orElseGet(entry::label);
    }

    private Key<?> keyToOverride(ConfigurationPropertyName name, String text) {
        Key<?> key = PropertyNames.declared(name)
                .orElseThrow(() -> text.isEmpty() && PropertyNames.isSection(name)
                        ? new IllegalArgumentException(name + " is a section. Give one of the keys under it")
                        : refusal(PropertyNames.noKey(name, text)));
        if (key.section().equals(OperationRule.ROUTES) && routeWatchers.isEmpty()) {
            throw new IllegalArgumentException(
                    "Routes have no effect, since HTTP requests take no slots. It takes a restart"
                            + " to set rpc-resources.http.admission=true. Nothing was changed");
        }
        return key;
    }

    private static IllegalArgumentException refusal(InvalidConfigurationPropertyValueException asAtStartup) {
        return new IllegalArgumentException(asAtStartup.getMessage(), asAtStartup);
    }
}
