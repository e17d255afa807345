package io.github.rpcresources.autoconfigure.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.rpcresources.autoconfigure.Apps;
import io.github.rpcresources.autoconfigure.live.LiveSettings;
import io.github.rpcresources.autoconfigure.live.LiveSettingsAutoConfiguration;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

class AppliedSettingsTest {
    private final ApplicationContextRunner app = Apps.with(LiveSettingsAutoConfiguration.class);

    private static AppliedSettings applied(ApplicationContext context) {
        return new AppliedSettings(context.getBean(PropertiesInForce.class));
    }

    @Test
    void eachSettingOfAMethodNamesTheEntryAndTheSourceThatGiveIt() {
        app.withPropertyValues(
                        "rpc-resources.methods.cart.match=shop.Cart/*",
                        "rpc-resources.methods.cart.priority=low",
                        "rpc-resources.methods.cart.timeout=2s",
                        "rpc-resources.methods[get.one].match=shop.Cart/Get",
                        "rpc-resources.methods[get.one].priority=HIGH")
                .run(context -> {
                    context.getBean(LiveSettings.class).override(Map.of("slots.limit", "8"), Duration.ofHours(1), null);

                    List<AppliedSetting> settings = applied(context).ofMethod("shop.Cart/Get");

                    assertThat(settings)
                            .extracting(AppliedSetting::name, AppliedSetting::value, AppliedSetting::key)
                            .startsWith(
                                    tuple("priority", "HIGH", "methods.[get.one].priority"),
                                    tuple("limit", "none", null),
                                    tuple("slot", "auto", null),
                                    tuple("timeout", "2s", "methods.cart.timeout"),
                                    tuple("max-cpu", "none", null),
                                    tuple(
                                            "on-cancel",
                                            "unset: the handler stops at a checkpoint, and its tasks finish",
                                            null),
                                    tuple("batching.enabled", "false", "batching.enabled"),
                                    tuple("slots.limit", "8", "slots.limit"));
                    assertThat(settings.get(0).source()).contains("property source \"test\"");
                    assertThat(settings.get(1).source()).isEqualTo("the default");
                    assertThat(settings.get(7).source()).isEqualTo("an override");
                });
    }

    @Test
    void aRouteGetsOnlyTheEntriesThatCoverAllOfItsPaths() {
        app.withPropertyValues(
                        "rpc-resources.http.admission=true",
                        "rpc-resources.routes.all.match=/orders/**",
                        "rpc-resources.routes.all.limit=3",
                        "rpc-resources.routes.one.match=/orders/7",
                        "rpc-resources.routes.one.limit=1")
                .run(context -> assertThat(applied(context).ofRoute("GET /orders/{id}"))
                        .extracting(AppliedSetting::name, AppliedSetting::value)
                        .startsWith(tuple("priority", "normal"), tuple("limit", "3"), tuple("slot", "auto")));
    }
}
