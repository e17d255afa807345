package io.github.rpcresources.autoconfigure.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.spi.settings.Settings;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.mock.env.MockEnvironment;

/** Every property, as people type it in each kind of source. */
class PropertiesReaderSourcesTest {
    /** Each with a value that is not its default. */
    private static final Map<String, String> ALL = Stream.of("""
            enabled=false metrics.enabled=false cpu.enabled=false cpu.sample-interval=100ms cpu.caller-header=x-tenant
            metrics.spans=false metrics.callers=7 load-reports.enabled=true slots.propagate-caller=x-tenant
            callers.a.cpu-limit=0.3 callers.a.calls-per-second=2.5
            metrics.fast-observations=false slots.pace-streams=true slots.abandon-after=3s methods.a.slot=until-closed
            slots.limit=adaptive slots.queue-capacity=256 slots.queue-bytes=1MB slots.max-wait=500ms slots.enforce=false
            slots.priority-header=x-priority http.priority-header=x-rank slots.retry-pushback=true methods.a.match=shop.v1.Cart/Get
            slots.propagate-priority=x-priority slots.propagate-except=partner,billing
            methods.a.timeout=2s methods.a.max-cpu=500ms methods.a.on-cancel=checkpoint
            http.admission=true routes.a.match=/reports/** routes.a.priority=low routes.a.limit=2 routes.a.slot=until-closed
            cpu.follow-async=false http.enabled=false slots.fair-share=true callers.a.match=acme callers.a.weight=2.5
            methods.a.priority=high methods.a.limit=8 methods.a.batching=false executor.threads=7
            executor.queue-capacity=99 executor.cpu-limit=1.5 executor.target-cpu=80% executor.heap-threshold=75%
            executor.spare-threads=5 executor.heap-wait=7s
            executor.shutdown-grace-period=3s executor.groups.a.priority=low executor.groups.a.cpu-limit=25%
            executor.groups.a.memory-limit=256MB executor.groups.a.task-memory=2KB executor.groups.a.give-way=false
            executor.groups.a.allocation-per-second=3KB executor.groups.a.max-concurrency=2 batching.enabled=true
            batching.calls=false batching.max-bytes=8KB batching.read-ahead=1MB batching.memory-limit=32MB
            streams.backpressure=true streams.memory-limit=48MB streams.stall-timeout=20s""".split("\\s+", -1))
            .collect(Collectors.toMap(
                    entry -> "rpc-resources." + entry.substring(0, entry.indexOf('=')),
                    entry -> entry.substring(entry.indexOf('=') + 1)));

    private static Settings from(List<PropertySource<?>> sources) {
        MockEnvironment environment = new MockEnvironment();
        sources.forEach(environment.getPropertySources()::addLast);
        return new PropertiesReader(environment).read();
    }

    private static Settings file(
            PropertySourceLoader loader, String start, String lineFormat, Map<String, String> values)
            throws IOException {
        String text = start
                + values.entrySet().stream()
                        .map(entry -> lineFormat.replace("KEY", entry.getKey()).replace("VALUE", entry.getValue()))
                        .collect(Collectors.joining());
        return from(loader.load("file", new ByteArrayResource(text.getBytes(UTF_8))));
    }

    private static Settings yaml(Map<String, String> values) throws IOException {
        return file(new YamlPropertySourceLoader(), "", "KEY: VALUE\n", values);
    }

    static Set<String> keys() {
        return ALL.keySet();
    }

    @Test
    void yamlPropertiesAndVariablesGiveTheSameSettings() throws IOException {
        Map<String, Object> variables = new HashMap<>();
        ALL.forEach((key, value) ->
                variables.put(key.replace("-", "").replace('.', '_').toUpperCase(Locale.ROOT), value));
        Map<String, Object> underscored = new HashMap<>();
        ALL.forEach((key, value) -> underscored.put(key.replaceAll("[-.]", "_").toUpperCase(Locale.ROOT), value));

        assertThat(List.of(
                        file(new YamlPropertySourceLoader(), "\uFEFF", "KEY: VALUE\r\n", ALL),
                        file(new YamlPropertySourceLoader(), "", "KEY: \" VALUE \"\n", ALL),
                        file(new PropertiesPropertySourceLoader(), "", "KEY=VALUE\n", ALL),
                        file(new PropertiesPropertySourceLoader(), "", "  KEY = VALUE  \r\n", ALL),
                        from(List.of(new SystemEnvironmentPropertySource("systemEnvironment", underscored))),
                        from(List.of(new SystemEnvironmentPropertySource("systemEnvironment", variables)))))
                .containsOnly(yaml(ALL));
    }

    @ParameterizedTest
    @MethodSource("keys")
    void eachPropertyTakesEffectInEitherCaseAndRefusesNonsenseByName(String key) throws IOException {
        Map<String, String> changed = new HashMap<>(ALL);
        if (!key.endsWith(".match")) {
            changed.remove(key);
            assertThat(yaml(changed)).isNotEqualTo(yaml(ALL));
            for (String value :
                    List.of(ALL.get(key).toUpperCase(Locale.ROOT), ALL.get(key).toLowerCase(Locale.ROOT))) {
                changed.put(key, value);
                // A channel's name is kept as it was typed, and compared without regard to case.
                assertThat(yaml(changed).toString())
                        .isEqualToIgnoringCase(yaml(ALL).toString());
                if (!key.endsWith("propagate-except")) {
                    assertThat(yaml(changed)).isEqualTo(yaml(ALL));
                }
            }
        }

        changed.put(key, "no such th*ng");

        assertThatThrownBy(() -> yaml(changed))
                .isInstanceOf(InvalidConfigurationPropertyValueException.class)
                .hasMessageContainingAll(key, "no such th*ng");
    }

    @Test
    void theseAreAllTheProperties() {
        assertThat(ALL.keySet())
                .containsExactlyInAnyOrderElementsOf(Settings.KEYS.stream()
                        .map(key -> "rpc-resources." + key.nameIn("a"))
                        .toList());
    }
}
