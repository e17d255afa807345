package io.github.rpcresources.autoconfigure.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.Apps;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.slots.Slots;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.actuate.autoconfigure.metrics.CompositeMeterRegistryAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.metrics.JvmMetricsAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.metrics.MeterRegistryCustomizer;
import org.springframework.boot.actuate.autoconfigure.metrics.MetricsAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Covers {@link FilteredIds}. */
class RpcResourcesMetricsAutoConfigurationTest {
    private final ApplicationContextRunner app = Apps.with(RpcResourcesMetricsAutoConfiguration.class);
    private final PrometheusMeterRegistry prometheus = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final SimpleMeterRegistry simple = new SimpleMeterRegistry();

    private ApplicationContextRunner withTwoRegistries() {
        return app.withConfiguration(AutoConfigurations.of(
                        MetricsAutoConfiguration.class,
                        CompositeMeterRegistryAutoConfiguration.class,
                        JvmMetricsAutoConfiguration.class))
                .withBean(PrometheusMeterRegistry.class, () -> prometheus)
                .withBean(SimpleMeterRegistry.class, () -> simple)
                .withPropertyValues("management.metrics.use-global-registry=false");
    }

    @Test
    void binderNeedsMicrometerAndItsSwitch() {
        app.run(context -> assertThat(context).hasSingleBean(RpcResourcesMetrics.class));
        app.withClassLoader(new FilteredClassLoader("io.micrometer"))
                .run(context -> assertThat(context).doesNotHaveBean(RpcResourcesMetrics.class));
        app.withPropertyValues("rpc-resources.metrics.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(RpcResourcesMetrics.class));
    }

    @Test
    void appsOwnBinderIsUsed() {
        app.withBean("own", RpcResourcesMetrics.class)
                .run(context -> assertThat(context)
                        .getBeanNames(RpcResourcesMetrics.class)
                        .containsExactly("own"));
    }

    @Test
    void appsOwnCompositeAroundThePrometheusRegistryLeavesTheScrapeWhole() {
        withTwoRegistries()
                .withBean("own", CompositeMeterRegistry.class, () -> new CompositeMeterRegistry().add(prometheus))
                .run(context -> {
                    context.getBean(RpcResources.class)
                            .slots()
                            .pool("db", 2)
                            .acquire(Priority.NORMAL)
                            .close();

                    assertThat(prometheus.scrape())
                            .containsOnlyOnce("rpc_resources_slots_depth_count{pool=\"db\"} 1")
                            .contains("jvm_memory_used_bytes");
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFilterFromABeanOrACustomizerAddsMetersUpInEveryRegistry(boolean isBean) {
        MeterRegistryCustomizer<MeterRegistry> merging =
                registry -> registry.config().meterFilter(MeterFilter.ignoreTags("pool"));
        ApplicationContextRunner filtered = isBean
                ? withTwoRegistries().withBean("merging", MeterFilter.class, () -> MeterFilter.ignoreTags("pool"))
                : withTwoRegistries().withBean(MeterRegistryCustomizer.class, () -> merging);
        filtered.run(context -> {
            Slots slots = context.getBean(RpcResources.class).slots();
            slots.pool("db", 2).acquire(Priority.NORMAL).close();
            slots.pool("search", 2).acquire(Priority.NORMAL).close();

            assertThat(prometheus.scrape()).contains("rpc_resources_slots_arrivals_total 2");
            assertThat(simple.get("rpc.resources.slots.arrivals")
                            .functionCounter()
                            .count())
                    .isEqualTo(2);
        });
    }

    @Test
    void metersOutliveAFullCollectionAndObeyTagsAndFiltersInEveryRegistry() {
        withTwoRegistries()
                .withBean(
                        "denial",
                        MeterFilter.class,
                        () -> MeterFilter.deny(id -> id.getName().equals("rpc.resources.slots.wait")))
                .withPropertyValues("management.metrics.tags.region=north")
                .run(context -> {
                    SlotPool pool = context.getBean(RpcResources.class).slots().pool("db", 2);
                    System.gc();
                    pool.acquire(Priority.NORMAL).close();

                    assertThat(prometheus.scrape())
                            .contains("rpc_resources_slots_arrivals_total{pool=\"db\",region=\"north\"} 1")
                            .contains("rpc_resources_slots_depth_count{pool=\"db\",region=\"north\"} 1")
                            .contains("jvm_memory_used_bytes")
                            .doesNotContain("rpc_resources_slots_wait_seconds");
                    assertThat(simple.get("rpc.resources.slots.depth.count")
                                    .tags("pool", "db", "region", "north")
                                    .functionCounter()
                                    .count())
                            .isEqualTo(1);
                    assertThat(simple.find("rpc.resources.slots.wait.count").meters())
                            .isEmpty();
                });
    }
}
