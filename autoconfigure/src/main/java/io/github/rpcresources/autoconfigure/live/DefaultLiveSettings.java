package io.github.rpcresources.autoconfigure.live;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.internal.PropertiesInForce;
import io.github.rpcresources.spi.Advisor;
import io.github.rpcresources.spi.BackgroundThreads;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.ValueType;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** Keeps the changes that are in force, logs each, and ends it on time. Changes are made one at a time, and readers never wait. */
final class DefaultLiveSettings implements LiveSettings {
    private static final Log log = LogFactory.getLog(LiveSettings.class);

    private final PropertiesInForce properties;
    private final BackgroundThreads threads;
    private final Advisor advisor;

    /** Oldest first. Replaced under the lock. */
    private volatile List<Change> changes = List.of();

    DefaultLiveSettings(PropertiesInForce properties, BackgroundThreads threads, Advisor advisor) {
        this.properties = properties;
        this.threads = threads;
        this.advisor = advisor;
    }

    @Override
    public List<SettingOverride> overrides() {
        Map<ConfigurationPropertyName, SettingOverride> latest = new LinkedHashMap<>();
        changes.forEach(change -> latest.putAll(change.overrides));
        return List.copyOf(latest.values());
    }

    /** Advice may have more readers than the admin endpoint, so it names nobody. */
    List<Advice> advice() {
        List<SettingOverride> overrides = overrides();
        if (overrides.isEmpty()) {
            return List.of();
        }
        String finding = overrides.stream()
                .map(override -> Settings.PREFIX + "." + override.key() + " is overridden to '" + override.value()
                        + "' until " + override.expiresAt().truncatedTo(ChronoUnit.SECONDS) + ", and is configured as "
                        + (override.configured() == null ? "unset" : "'" + override.configured() + "'") + ".")
                .collect(Collectors.joining(" "));
        String suggestion = "To keep a value, put it in the app's configuration. A restart ends all overrides.";
        return List.of(new Advice("overrides", finding, suggestion, Map.of()).at(Advice.Level.NOTICE));
    }

    @Override
    public synchronized List<Advice> override(Map<String, String> settings, Duration ttl, @Nullable String by) {
        var change = new Change(settings, ttl, by, properties::configuredValue);
        List<Change> next = Stream.concat(
                        changes.stream().filter(earlier -> !change.supersedes(earlier)), Stream.of(change))
                .toList();
        if (next.stream().mapToInt(each -> each.values.size()).sum() > Change.MAX_KEYS) {
            throw new IllegalArgumentException(
                    "At most " + Change.MAX_KEYS + " overrides can be in force. End some first");
        }
        properties.checkEngineFollows();
        putInForce(next);
        change.expiry = threads.schedule(ttl.toNanos(), () -> threads.execute(() -> end(change, "has expired")));
        log.warn("Overridden for " + ValueType.TIME.format(ttl) + byWhom(by) + ": " + change);
        return advisor.checkSetup();
    }

    @Override
    public synchronized boolean end(String key, @Nullable String by) {
        ConfigurationPropertyName name = Change.nameOf(key);
        Optional<Change> latest = changes.stream()
                .filter(change -> change.values.containsKey(name))
                .reduce((older, newer) -> newer);
        latest.ifPresent(change -> end(change, "was ended" + byWhom(by)));
        return latest.isPresent();
    }

    private synchronized void end(Change over, String how) {
        if (!changes.contains(over)) {
            return;
        }
        List<Change> others =
                changes.stream().filter(change -> !change.equals(over)).toList();
        putInForce(thoseThatWork(others));
        log.warn("An override " + how + ": " + over);
        others.stream()
                .filter(change -> !changes.contains(change))
                .forEach(change -> log.warn("An override has ended with one that it depends on: " + change));
        advisor.checkSetup();
    }

    /** A change may build on another, older or newer, as a limit does on its entry's match. */
    private List<Change> thoseThatWork(List<Change> remaining) {
        if (properties.accepts(Change.valuesOf(remaining))) {
            return remaining;
        }
        List<Change> kept = List.of();
        for (int before = -1; kept.size() > before; ) {
            before = kept.size();
            for (Change candidate : remaining) {
                List<Change> soFar = kept;
                List<Change> more = remaining.stream()
                        .filter(change -> change.equals(candidate) || soFar.contains(change))
                        .toList();
                if (more.size() > kept.size() && properties.accepts(Change.valuesOf(more))) {
                    kept = more;
                }
            }
        }
        return kept;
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
