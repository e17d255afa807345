package io.github.rpcresources.autoconfigure.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.Apps;
import io.github.rpcresources.autoconfigure.JdkLogBridge;
import io.github.rpcresources.autoconfigure.internal.PropertiesInForce;
import io.github.rpcresources.autoconfigure.metrics.RpcResourcesMetrics;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.OperationRule;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.StarterKeys;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.core.NestedExceptionUtils;

/** Also covers {@link Change}, {@link PropertiesInForce} and {@link LiveSettingsAutoConfiguration}. */
@ExtendWith({OutputCaptureExtension.class, JdkLogBridge.class})
class DefaultLiveSettingsTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Map<String, String> NEW_ENTRY =
            Map.of("methods.search.match", "shop.Catalog/Search", "methods.search.limit", "2");

    private final ApplicationContextRunner app = Apps.with(LiveSettingsAutoConfiguration.class)
            .withPropertyValues(
                    "rpc-resources.slots.limit=4",
                    "rpc-resources.slots.propagate-except[0]=partner",
                    "rpc-resources.methods.checkOut.match=shop.Cart/Checkout",
                    "rpc-resources.methods.checkOut.limit=3",
                    "rpc-resources.executor.groups.nightReport.cpu-limit=0.5");

    private LiveSettings live;
    private RpcResources resources;

    private void run(Runnable test) {
        run(app, test);
    }

    private void run(ApplicationContextRunner runner, Runnable test) {
        runner.run(context -> {
            live = context.getBean(LiveSettings.class);
            resources = context.getBean(RpcResources.class);
            test.run();
        });
    }

    private Settings settings() {
        return Spi.of(resources).configuration().settings();
    }

    private void set(String key, String value) {
        live.override(Map.of(key, value), HOUR, "ops");
    }

    @Test
    void tooManyKeysAreRefusedBeforeAnyIsRead() {
        Map<String, String> unreadable =
                IntStream.range(0, 501).boxed().collect(Collectors.toMap(i -> "\0" + i, i -> "1"));

        run(() -> assertThatThrownBy(() -> live.override(unreadable, HOUR, null))
                .hasMessage("At most 500 overrides can be in force, but 501 were given"));
    }

    @Test
    void anOverrideAppliesIsLoggedAndShownAndCanBeEnded(CapturedOutput output) {
        run(() -> {
            Settings configured = settings();

            set("slots.limit", "8");

            assertThat(resources.snapshot().slots().get(0).limit()).isEqualTo(8);
            assertThat(live.overrides())
                    .extracting(
                            SettingOverride::key,
                            SettingOverride::value,
                            SettingOverride::configured,
                            SettingOverride::by)
                    .containsExactly(tuple("slots.limit", "8", "4", "ops"));
            assertThat(resources.snapshot().advice())
                    .anyMatch(advice -> advice.level() == Advice.Level.NOTICE
                            && advice.finding().contains("rpc-resources.slots.limit is overridden to '8'"));
            assertThat(live.end("rpc-resources.slots.limit", "lead")).isTrue();
            assertThat(live.end("slots.limit", "lead")).isFalse();
            assertThat(settings()).isEqualTo(configured);
            assertThat(resources.snapshot().advice())
                    .noneMatch(advice -> advice.finding().contains("overridden"));
            assertThat(output).contains("Overridden for 1h by ops: slots.limit=8", "was ended by lead: slots.limit=8");
        });
    }

    @Test
    void overridesThatWereMadeTogetherExpireTogetherWithThoseThatBuildOnThem(CapturedOutput output) {
        run(() -> {
            set("slots.enforce", "false");
            Settings before = settings();
            Object expiryWaitsFor = live;
            synchronized (expiryWaitsFor) {
                live.override(NEW_ENTRY, Duration.ofMillis(1), null);
                set("methods.search.timeout", "2s");
                assertThat(settings()
                                .rulesFor("shop.Catalog/Search")
                                .firstGiving(OperationRule::timeout)
                                .timeout())
                        .hasSeconds(2);
            }

            await().untilAsserted(() -> assertThat(output)
                    .contains("has expired", "with one that it depends on: methods.search.timeout=2s"));

            assertThat(live.overrides())
                    .extracting(SettingOverride::key, SettingOverride::configured)
                    .containsExactly(tuple("slots.enforce", "true"));
            assertThat(settings()).isEqualTo(before);
        });
    }

    @Test
    void aKeyThatIsSetAgainIsReplacedAndPartOfAnEntryIsOnlyCovered() {
        run(() -> {
            set("slots.limit", "8");
            set("slots.limit", "adaptive");
            live.override(NEW_ENTRY, HOUR, null);
            set("methods.search.limit", "1");

            assertThat(live.overrides())
                    .extracting(SettingOverride::value)
                    .containsExactlyInAnyOrder("adaptive", "shop.Catalog/Search", "1");
            live.end("slots.limit", null);
            assertThat(settings().general().get(StarterKeys.SLOT_LIMIT)).isEqualTo("4");
            live.end("methods.search.limit", null);
            assertThat(live.overrides())
                    .extracting(SettingOverride::value)
                    .containsExactlyInAnyOrder("shop.Catalog/Search", "2");
            live.end("methods.search.limit", null);
            assertThat(live.overrides()).isEmpty();
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "methods.checkOut.limit",
                "methods.check-out.limit",
                " rpc-resources.methods.checkout.Limit ",
                "rpcResources.methods.check_out.limit"
            })
    void aKeyMayBeSpeltInAnyWayThatAFileAllows(String key) {
        run(() -> {
            set(key, " 7 ");

            assertThat(settings().methods().all()).singleElement().returns(7, OperationRule::limit);
            assertThat(live.overrides()).singleElement().returns("3", SettingOverride::configured);
            assertThat(live.end("methods.checkout.limit", null)).isTrue();
        });
    }

    @Test
    void anEmptyValueUnsetsAKey() {
        run(() -> {
            set("methods.checkOut.limit", "");

            assertThat(settings().methods().all()).singleElement().returns(null, OperationRule::limit);
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "executor.groups.chores=",
                "executor.groups.chores.priority=",
                "executor.groups[Night_Job].priority=low",
                "callers[a_b].match=x callers[ab].match=y",
                "batching.enabled="
            })
    void whateverWasConfiguredSurvivesAnOverrideOfSomethingElse(String configured) {
        String[] properties = Stream.of(configured.split(" ", -1))
                .map(each -> "rpc-resources." + each)
                .toArray(String[]::new);
        run(Apps.with(LiveSettingsAutoConfiguration.class).withPropertyValues(properties), () -> {
            Settings before = settings();

            live.override(Map.of("slots.limit", "8", "slots.enforce", ""), HOUR, null);

            assertThat(settings())
                    .isEqualTo(before.toBuilder().slots(slots -> slots.limit(8)).build());
            assertThat(live.overrides())
                    .extracting(SettingOverride::configured)
                    .containsExactlyInAnyOrder("unlimited", "true");
        });
    }

    @Test
    void anOverrideThatBuildsOnANewerOneOutlivesTheEndOfAThird() {
        run(() -> {
            set("methods.a.match", "shop.Cart/Get");
            set("methods.a.limit", "2");
            set("methods.a.match", "shop.Cart/Get");
            set("callers.b.match", "acme");
            set("callers.b.weight", "2");

            live.end("callers.b.match", null);

            assertThat(live.overrides())
                    .extracting(SettingOverride::key)
                    .containsExactlyInAnyOrder("methods.a.match", "methods.a.limit");
        });
    }

    @Test
    void groupsCallersAndBatchingCanChange() {
        run(() -> {
            live.override(
                    Map.of(
                            "executor.groups.night-report.cpu-limit",
                            "250m",
                            "executor.groups.night-report.priority",
                            "background",
                            "callers.gold.match",
                            "acme",
                            "callers.gold.weight",
                            "4",
                            "batching.max-bytes",
                            "32kb"),
                    HOUR,
                    null);

            assertThat(resources.snapshot().executor().groups()).singleElement().satisfies(group -> {
                assertThat(group.name()).isEqualTo("nightReport");
                assertThat(group.cpuLimit()).isEqualTo(0.25);
                assertThat(group.priority()).isEqualTo(Priority.BACKGROUND);
            });
            Key<?> weight = Settings.key("callers.*.weight");
            assertThat(settings().entries(weight.section())).singleElement().satisfies(caller -> {
                assertThat(caller.get(Settings.key("callers.*.match"))).isEqualTo("acme");
                assertThat(caller.get(weight)).isEqualTo(4.0);
            });
            assertThat(settings().general().get(Settings.key("batching.max-bytes")))
                    .isEqualTo(32 * 1024L);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "slots.limit, 0",
        "slots.limit, 1.5",
        "slots.limt, 8",
        "slots.max-wait, soon",
        "slots, 8",
        "methods.new.limit, 2",
        "methods.checkOut.timeout, 30",
        "methods.checkOut.max-cpu, 0s",
        "methods.checkOut.on-cancel, interrupt",
        "methods.other.match, shop.Cart/Checkout"
    })
    void whatStartupRefusesIsRefusedInTheSameWordsAndChangesNothing(String key, String value) {
        List<String> atStartup = new ArrayList<>();
        app.withPropertyValues("rpc-resources." + key + "=" + value)
                .run(context -> atStartup.add(NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure())
                        .getMessage()));

        run(() -> {
            Settings before = settings();

            Throwable refusal =
                    catchThrowable(() -> live.override(Map.of(key, value, "slots.queue-capacity", "5"), HOUR, null));

            assertThat(refusal).isInstanceOf(IllegalArgumentException.class);
            if (key.endsWith("match")) {
                assertThat(refusal).hasMessageContaining("has the same match");
            } else {
                assertThat(refusal).hasMessage(atStartup.get(0));
            }
            assertThat(settings()).isSameAs(before);
            assertThat(live.overrides()).isEmpty();
        });
    }

    @Test
    void otherBadRequestsNameTheirCause() {
        run(() -> {
            assertThatThrownBy(() -> set(" ", "1")).hasMessageContaining("must name a property");
            assertThatThrownBy(() -> set("slots", "")).hasMessageContaining("is a section");
            assertThatThrownBy(() -> set("slots.limit", "8\nforged"))
                    .hasMessageContaining("printable")
                    .hasMessageNotContaining("\n");
            assertThatThrownBy(() -> set("slots.limit", "${java.version}")).hasMessageContaining("${java.version}");
            assertThatThrownBy(() -> set("executor.groups.more.priority", "low"))
                    .hasMessageContaining("restart to add executor.groups.more");
            assertThatThrownBy(() -> set("routes.all.match", "/**")).hasMessageContaining("http.admission");
            assertThatThrownBy(() -> live.override(Map.of("slots.limit", "8"), Duration.ZERO, null))
                    .hasMessageContaining("ttl");
            assertThatThrownBy(() -> live.override(Map.of("slots.maxWait", "1s", "slots.max-wait", "2s"), HOUR, null))
                    .hasMessageContaining("twice");
            assertThat(live.overrides()).isEmpty();
        });
    }

    /** A property that is added later fails here until it is either live or known to need a restart. */
    @Test
    void everyKeyEitherTakesEffectOrSaysThatItNeedsARestart() {
        List<String> values = List.of(
                "true",
                "false",
                "7",
                "7s",
                "7MB",
                "77%",
                "70KB",
                "high",
                "until-closed",
                "checkpoint",
                "a.B/C",
                "x-name");
        run(app.withPropertyValues("rpc-resources.callers.gold.match=acme"), () -> {
            Settings configured = settings();
            for (Key<?> declared : Settings.KEYS) {
                String key = declared.name()
                        .replace("methods.*", "methods.checkOut")
                        .replace("groups.*", "groups.nightReport")
                        .replace("*", "gold");
                assertThat(values).as(key).anyMatch(value -> {
                    try {
                        set(key, value);
                        return !settings().equals(configured);
                    } catch (IllegalArgumentException e) {
                        return e.getMessage().contains("takes a restart");
                    } finally {
                        live.end(key, null);
                    }
                });
            }
        });
    }

    @Test
    void aChangeThatDoesNothingComesBackWithAWarning() {
        run(() -> assertThat(
                        live.override(Map.of("callers.gold.match", "acme", "callers.gold.weight", "4"), HOUR, null))
                .anySatisfy(advice -> assertThat(advice.finding()).contains("fair shares are off")));
    }

    @Test
    void whatHasChangedInTheEnvironmentSinceStartupStaysOut() {
        app.run(context -> {
            TestPropertyValues.of("rpc-resources.slots.limit=99").applyTo(context.getSourceApplicationContext());

            context.getBean(LiveSettings.class).override(Map.of("slots.enforce", "false"), HOUR, null);

            assertThat(Spi.of(context.getBean(RpcResources.class))
                            .configuration()
                            .settings()
                            .general()
                            .get(StarterKeys.SLOT_LIMIT))
                    .isEqualTo("4");
        });
    }

    @Test
    void anAppThatMakesItsOwnResourcesKeepsItsSettings() {
        run(
                app.withBean(
                        RpcResources.class,
                        () -> RpcResources.builder()
                                .slots(slots -> slots.limit(9))
                                .build()),
                () -> {
                    assertThatThrownBy(() -> set("slots.enforce", "false"))
                            .isInstanceOf(IllegalStateException.class)
                            .hasMessageContaining("own RpcResources bean");
                    assertThat(settings().general().get(StarterKeys.SLOT_LIMIT)).isEqualTo("9");
                });
    }

    @Test
    void metersFollow() {
        run(() -> {
            var registry = new SimpleMeterRegistry();
            new RpcResourcesMetrics(resources).bindTo(registry);

            live.override(Map.of("slots.limit", "8", "slots.enforce", "false"), HOUR, null);

            assertThat(registry.get("rpc.resources.slots.limit").gauge().value())
                    .isEqualTo(8);
            assertThat(registry.find("rpc.resources.slots.would.wait").meter()).isNotNull();
        });
    }
}
