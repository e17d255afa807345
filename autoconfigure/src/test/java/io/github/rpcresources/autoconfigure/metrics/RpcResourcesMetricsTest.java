package io.github.rpcresources.autoconfigure.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.Exporter;
import io.github.rpcresources.spi.Operation;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/**
 * Also covers {@link MicrometerExporter}, {@link MergingMeters}, {@link HistogramExport}, {@link PrometheusHistograms}
 * and {@link SummaryMeters}.
 */
class RpcResourcesMetricsTest {
    private final RpcResources resources = OneOfEverything.newResources();
    private final Spi spi = Spi.of(resources);
    private final PrometheusMeterRegistry prometheus = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    @AfterEach
    void close() {
        resources.close();
    }

    @Test
    void metersOfSettingsComeAndGoWithThem() {
        Settings limited = spi.configuration().settings();
        Settings bare = Settings.builder()
                .cpu(cpu -> cpu.callerHeader("x-tenant"))
                .executor(executor -> executor.group("chores", group -> {}))
                .build();
        spi.configuration().change(bare);
        bindTo(prometheus);
        assertThat(prometheus.scrape())
                .doesNotContain("slots_limit", "slots_would", "executor_cpu_limit", "batching_memory");

        spi.configuration().change(limited);
        assertThat(prometheus.scrape())
                .contains(
                        "slots_limit{pool=\"grpc\"} 4.0",
                        "slots_would_wait",
                        "executor_cpu_limit_cores{group=\"chores\"} 0.5",
                        "batching_memory_limit");

        spi.configuration().change(bare);
        assertThat(prometheus.scrape())
                .contains("slots_would_wait")
                .doesNotContain("slots_limit", "executor_cpu_limit", "NaN");

        spi.configuration().change(limited);
        assertThat(prometheus.scrape()).contains("slots_limit{pool=\"grpc\"} 4.0");
    }

    @Test
    void depthIsATruePrometheusHistogram() {
        bindTo(prometheus);

        // The arrivals find 0, 0, 1, 2, 3, 4 and 5 slots in use.
        SlotPool pool = resources.slots().pool("db", 10);
        pool.tryAcquire(Priority.NORMAL).orElseThrow().close();
        IntStream.range(0, 6)
                .forEach(i -> assertThat(pool.tryAcquire(Priority.NORMAL)).isPresent());

        assertThat(prometheus.scrape().lines())
                .contains(
                        "# TYPE rpc_resources_slots_depth histogram",
                        "rpc_resources_slots_depth_bucket{pool=\"db\",le=\"0.0\"} 2",
                        "rpc_resources_slots_depth_bucket{pool=\"db\",le=\"1.0\"} 3",
                        "rpc_resources_slots_depth_bucket{pool=\"db\",le=\"4.0\"} 6",
                        "rpc_resources_slots_depth_bucket{pool=\"db\",le=\"+Inf\"} 7",
                        "rpc_resources_slots_depth_count{pool=\"db\"} 7",
                        "rpc_resources_slots_depth_sum{pool=\"db\"} 15.0");
    }

    @Test
    void methodFirstSeenAfterBindingGetsItsMetersInSeconds() {
        bindTo(prometheus);

        double seconds = call("shop.Cart/Get", 2);

        String tags = "rpc_method=\"Get\",rpc_service=\"shop.Cart\"";
        assertThat(prometheus.scrape().lines())
                .contains(
                        "rpc_resources_method_cpu_seconds_total{" + tags + "} " + seconds,
                        "rpc_resources_cpu_billed_seconds_total{owner=\"method\"} " + seconds,
                        "rpc_resources_method_call_cpu_seconds_bucket{" + tags + ",le=\"0.001\"} 0",
                        "rpc_resources_method_call_cpu_seconds_bucket{" + tags + ",le=\"10.0\"} 1",
                        "rpc_resources_method_call_cpu_seconds_sum{" + tags + "} " + seconds);
        assertThat(prometheus.scrape().lines().filter(line -> line.contains(tags)))
                .hasSize(36);
    }

    @Test
    void metersThatAFilterMakesAlikeAreAddedUp() {
        prometheus.config().meterFilter(MeterFilter.ignoreTags("rpc.method"));
        bindTo(prometheus);

        double seconds = call("shop.Cart/Get", 1) + call("shop.Cart/Put", 2);
        System.gc();

        assertThat(prometheus.scrape())
                .containsOnlyOnce("rpc_resources_method_call_cpu_seconds_count{rpc_service=\"shop.Cart\"} 2")
                .containsOnlyOnce("rpc_resources_method_cpu_seconds_total{rpc_service=\"shop.Cart\"} " + seconds);
    }

    @Test
    void otherRegistriesAddThemUpTooAndShowTheHighestPercentile() {
        var simple = new SimpleMeterRegistry();
        simple.config().meterFilter(MeterFilter.ignoreTags("rpc.method"));
        bindTo(simple);
        spi.calls().method("shop.Cart/Idle", "unary");
        double seconds = Math.max(call("shop.Cart/Get", 2), call("shop.Cart/Put", 1));

        String name = "rpc.resources.method.call.cpu";
        assertThat(simple.get(name + ".count").functionCounter().count()).isEqualTo(2);
        assertThat(simple.get(name + ".percentile").tag("phi", "0.99").gauge().value())
                .isCloseTo(seconds, withinPercentage(2));
    }

    @Test
    void sharesThatAFilterMakesAlikeShowTheHighest() {
        prometheus.config().meterFilter(MeterFilter.ignoreTags("thread"));
        Exporter meters = new MicrometerExporter(prometheus, HistogramExport.to(prometheus, registry -> true));
        meters.gauge(
                new Exporter.Id("rpc.resources.busy", Map.of("thread", "a"), null, "A share"), () -> 0.5, Math::max);
        meters.gauge(
                new Exporter.Id("rpc.resources.busy", Map.of("thread", "b"), null, "A share"), () -> 0.75, Math::max);

        try {
            assertThat(prometheus.scrape().lines()).contains("rpc_resources_busy 0.75");
        } finally {
            Reference.reachabilityFence(meters);
        }
    }

    @Test
    void bindingTwiceRepeatsNoSeries() {
        var binder = new RpcResourcesMetrics(resources);
        binder.bindTo(prometheus);
        binder.bindTo(prometheus);

        assertThat(prometheus.scrape()).containsOnlyOnce("rpc_resources_slots_depth_count{");
    }

    @Test
    void registryThatTwoCompositesShareCountsEachValueOnce() {
        var simple = new SimpleMeterRegistry();
        var binder = new RpcResourcesMetrics(resources);
        binder.bindTo(new CompositeMeterRegistry().add(prometheus).add(simple));
        binder.bindTo(new CompositeMeterRegistry().add(prometheus).add(simple));

        call("shop.Cart/Get", 0);

        assertThat(prometheus.scrape()).containsOnlyOnce("rpc_resources_slots_depth_count{pool=\"grpc\"} 1");
        assertThat(simple.get("rpc.resources.slots.depth.count")
                        .functionCounter()
                        .count())
                .isOne();
    }

    @Test
    void idleServerPublishesOnlyNumbers() {
        var simple = new SimpleMeterRegistry();
        bindTo(simple);
        spi.calls().method("shop.Cart/Idle", "unary");

        assertThat(simple.get("rpc.resources.method.wait.percentile").gauges()).hasSize(2);
        assertThat(simple.getMeters())
                .allSatisfy(meter -> assertThat(meter.measure())
                        .as(meter.getId().toString())
                        .allMatch(measurement -> Double.isFinite(measurement.getValue())));
    }

    @Test
    void mergingMetersDrawsNoWarningThatTheyAreIgnored() {
        var logger = (Logger) LoggerFactory.getLogger(MeterRegistry.class);
        var log = new ListAppender<ILoggingEvent>();
        Level level = logger.getLevel();
        log.start();
        logger.addAppender(log);
        logger.setLevel(Level.DEBUG); // Only a process's first is a warning.
        try {
            prometheus.config().meterFilter(MeterFilter.ignoreTags("rpc.method"));
            bindTo(prometheus);
            call("shop.Cart/Get", 0);
            call("shop.Cart/Put", 0);
        } finally {
            logger.detachAppender(log);
            logger.setLevel(level);
        }

        assertThat(log.list).isEmpty();
    }

    @Test
    void filtersOfACompositeReachItsMembersHistograms() {
        var composite = new CompositeMeterRegistry().add(prometheus);
        composite
                .config()
                .commonTags("region", "north")
                .meterFilter(MeterFilter.denyNameStartsWith("rpc.resources.executor"));

        bindTo(composite);

        assertThat(prometheus.scrape())
                .contains("rpc_resources_slots_depth_count{pool=\"grpc\",region=\"north\"}")
                .doesNotContain("rpc_resources_executor");
    }

    @Test
    void otherRegistriesGetCountSumAndPercentiles() {
        var simple = new SimpleMeterRegistry();
        bindTo(simple);

        double seconds = call("shop.Cart/Get", 2);

        String name = "rpc.resources.method.call.cpu";
        assertThat(simple.get(name + ".count").functionCounter().count()).isEqualTo(1);
        assertThat(simple.get(name + ".sum").functionCounter().count()).isEqualTo(seconds);
        assertThat(simple.get(name + ".percentile").tag("phi", "0.99").gauge().value())
                .isCloseTo(seconds, withinPercentage(2));
    }

    /** The older Prometheus client refuses a summary whose name, with {@code _count}, is that of another meter. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void otherRegistriesNeverSeeAMeterOfTheHistogramsOwnName(boolean inAComposite) {
        var simple = new SimpleMeterRegistry();
        List<String> added = new CopyOnWriteArrayList<>();
        simple.config().onMeterAdded(meter -> added.add(meter.getId().getName()));

        bindTo(inAComposite ? new CompositeMeterRegistry().add(simple) : simple);

        assertThat(added).contains("rpc.resources.slots.depth.count").doesNotContain("rpc.resources.slots.depth");
    }

    @Test
    void oddNamesStayInsideTheirLabel() {
        bindTo(prometheus);

        resources.metrics().histogram("a\"b\\\n<c>").record(1);

        assertThat(prometheus.scrape()).contains("rpc_resources_app_values_count{name=\"a\\\"b\\\\\uFFFD<c>\"} 1");
    }

    /** Names are frozen once released, so the manual's table is the list that must not shrink. */
    @Test
    void manualListsExactlyTheMetersAndEachHasADescription() throws Exception {
        bindTo(prometheus);
        OneOfEverything.addTo(resources);
        await().until(() -> prometheus
                        .find("rpc.resources.caller.method.cpu")
                        .tag("caller", "acme")
                        .meter()
                != null);

        String page = Files.readString(Path.of("../docs/endpoint.md"));
        String table = page.substring(page.indexOf("| Counters |")).split("\n\n", 2)[0];
        List<String> listed = Pattern.compile("`((?!rpc\\.|http\\.)[a-z]+\\.[a-z.]+)`")
                .matcher(table)
                .results()
                .map(name -> "rpc.resources." + name.group(1))
                .filter(name -> !OneOfEverything.OF_SOME_SYSTEMS.contains(name))
                .toList();

        assertThat(prometheus.getMeters().stream()
                        .map(meter -> meter.getId().getName())
                        .filter(name -> !OneOfEverything.OF_SOME_SYSTEMS.contains(name))
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(listed);
        assertThat(prometheus.getMeters())
                .allSatisfy(meter -> assertThat(meter.getId().getDescription()).isNotBlank());
        assertThat(prometheus.scrape("application/openmetrics-text")).endsWith("# EOF\n");
    }

    private void bindTo(MeterRegistry registry) {
        new RpcResourcesMetrics(resources).bindTo(registry);
    }

    /** Makes a method's only call, which works for that long. Returns the seconds of CPU that it was billed. */
    private double call(String name, long millis) {
        Operation method = spi.calls().method(name, "unary");
        Call call = spi.calls().begin(method, null);
        int mark = call.enter();
        call.admission(method, null, true).ask();
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        while (threads.getCurrentThreadCpuTime() < end) {
            Thread.onSpinWait();
        }
        call.finish();
        call.exit(mark);
        return spi.figures().method(name).orElseThrow().cpuSeconds();
    }
}
