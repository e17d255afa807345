package io.github.rpcresources.autoconfigure.live;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.internal.PropertiesInForce;
import io.github.rpcresources.autoconfigure.internal.RpcResourcesProperties;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.util.internal.Durations;
import io.github.rpcresources.util.internal.Names;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** Keeps the changes that are in force, logs each, and ends it on time. Changes are made one at a time, and readers never wait. */
final class DefaultLiveSettings implements LiveSettings {
    private static final Log log = LogFactory.getLog(LiveSettings.class);
    private static final int MAX_KEYS = 500;

    private final PropertiesInForce properties;
    private final Engine engine;

    /** Oldest first. Replaced under the lock. */
    private volatile List<Change> changes = List.of();

    DefaultLiveSettings(PropertiesInForce properties, Engine engine) {
        this.properties = properties;
        this.engine = engine;
    }

    @Override
    public List<SettingOverride> overrides() {
        Map<ConfigurationPropertyName, SettingOverride> latest = new LinkedHashMap<>();
        for (Change change : changes) {
            change.values.forEach((name, value) -> latest.put(
                    name,
                    new SettingOverride(
                            Change.keyOf(name), value, properties.configuredValue(name), change.expiresAt, change.by)));
        }
        return List.copyOf(latest.values());
    }

    /** Advice may have more readers than the admin endpoint, so it names nobody. */
    List<Advice> advice() {
        return overrides().stream()
                .map(override -> new Advice(
                        RpcResourcesProperties.PREFIX + "." + override.key(),
                        "It is overridden to '" + override.value() + "' until "
                                + override.expiresAt().truncatedTo(ChronoUnit.SECONDS) + ". It is configured as "
                                + (override.configured() == null ? "unset" : "'" + override.configured() + "'") + ".",
                        "To keep the value, put it in the app's configuration. A restart ends the override too."))
                .toList();
    }

    @Override
    public synchronized List<Advice> override(Map<String, String> settings, Duration ttl, @Nullable String by) {
        var change = new Change(settings, ttl, by);
        List<Change> next = Stream.concat(
                        changes.stream().filter(earlier -> !change.supersedes(earlier)), Stream.of(change))
                .toList();
        if (next.stream().mapToInt(each -> each.values.size()).sum() > MAX_KEYS) {
            throw new IllegalArgumentException("At most " + MAX_KEYS + " overrides can be in force. End some first");
        }
        properties.checkEngineFollows();
        List<Advice> before = engine.settingsCheck().findings();
        putInForce(next);
        change.expiry = engine.threads().endLater(ttl.toNanos(), () -> endAll(change::equals, "has expired"));
        log.warn("Overridden for " + Durations.format(ttl) + byWhom(by) + ": " + change);
        List<Advice> inVain = engine.settingsCheck().findings().stream()
                .filter(advice -> !before.contains(advice))
                .toList();
        inVain.forEach(advice -> log.warn(advice.finding() + " " + advice.suggestion()));
        return inVain;
    }

    @Override
    public boolean end(String key, @Nullable String by) {
        ConfigurationPropertyName name = Change.nameOf(key);
        return endAll(change -> change.values.containsKey(name), "was ended" + byWhom(by));
    }

    @CanIgnoreReturnValue
    private synchronized boolean endAll(Predicate<Change> isOver, String how) {
        List<Change> before = changes;
        if (before.stream().noneMatch(isOver)) {
            return false;
        }
        List<Change> kept =
                thoseThatWork(before.stream().filter(isOver.negate()).toList());
        putInForce(kept);
        for (Change change : before) {
            if (!kept.contains(change)) {
                log.warn("An override " + (isOver.test(change) ? how : "has ended with one that it depends on") + ": "
                        + change);
            }
        }
        return true;
    }

    /** A change may build on another, as a limit does on its entry's match. */
    private List<Change> thoseThatWork(List<Change> remaining) {
        if (properties.accepts(Change.valuesOf(remaining))) {
            return remaining;
        }
        List<Change> kept = new ArrayList<>();
        for (Change change : remaining) {
            kept.add(change);
            if (!properties.accepts(Change.valuesOf(kept))) {
                kept.remove(change);
            }
        }
        return List.copyOf(kept);
    }

    private void putInForce(List<Change> next) {
        properties.layOver(Change.valuesOf(next));
        for (Change change : changes) {
            if (change.expiry != null && !next.contains(change)) {
                change.expiry.cancel(false);
            }
        }
        changes = next;
    }

    private static String byWhom(@Nullable String by) {
        return by == null ? ", with no principal" : " by " + Names.clean(by);
    }
}
