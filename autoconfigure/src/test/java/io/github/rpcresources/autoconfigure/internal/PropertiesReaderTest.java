package io.github.rpcresources.autoconfigure.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.GroupOptions;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.OperationRule;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.StarterKeys;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.mock.env.MockEnvironment;

/** Also covers {@link PropertyNames} and {@link Variables}. */
@ExtendWith(OutputCaptureExtension.class)
class PropertiesReaderTest {
    private final MockEnvironment environment = new MockEnvironment();

    @Test
    void defaultsAreTheEnginesOwn() {
        assertThat(settings()).isEqualTo(Settings.DEFAULTS);
    }

    @Test
    void everyPropertyReachesItsOption() throws IOException {
        yaml("""
                rpc-resources:
                  cpu: {enabled: false, sample-interval: 100ms, caller-header: X-Tenant}
                  slots: {limit: 16, queue-capacity: 256, queue-bytes: 1MB, max-wait: 500ms, enforce: false,
                          pace-streams: true, abandon-after: 3s}
                  methods:
                    checkout: {match: shop.v1.Cart/Checkout, priority: critical, limit: 8, batching: false,
                               slot: until-closed}
                  executor:
                    threads: 7
                    queue-capacity: 99
                    cpu-limit: 1.5
                    target-cpu: 80%
                    heap-threshold: 75%
                    heap-wait: 7s
                    spare-threads: 5
                    groups:
                      compaction:
                        priority: background
                        cpu-limit: 25%
                        memory-limit: 4KB
                        task-memory: 2KB
                        allocation-per-second: 3KB
                        max-concurrency: 2
                        give-way: false
                  batching: {enabled: true, max-bytes: 8KB, read-ahead: 0}
                """);

        assertThat(settings())
                .isEqualTo(Settings.builder()
                        .cpu(cpu -> cpu.enabled(false)
                                .sampleInterval(Duration.ofMillis(100))
                                .callerHeader("x-tenant"))
                        .slots(slots -> slots.limit(16)
                                .queueCapacity(256)
                                .queueBytes(1 << 20)
                                .maxWait(Duration.ofMillis(500))
                                .enforce(false)
                                .paceStreams(true)
                                .abandonAfter(Duration.ofSeconds(3)))
                        .method(
                                "shop.v1.Cart/Checkout",
                                method -> method.priority(Priority.CRITICAL)
                                        .limit(8)
                                        .batching(false)
                                        .slot(SlotMode.UNTIL_CLOSED))
                        .executor(executor -> executor.threads(7)
                                .queueCapacity(99)
                                .cpuLimit(CpuLimit.cores(1.5))
                                .targetCpu(CpuLimit.percent(80))
                                .heapThreshold(0.75)
                                .heapWait(Duration.ofSeconds(7))
                                .spareThreads(5))
                        .executor(executor -> executor.group("compaction", PropertiesReaderTest::compaction))
                        .batching(batching ->
                                batching.enabled(true).maxBytes(8192).readAheadBytes(0))
                        .build());
    }

    private static void compaction(GroupOptions group) {
        group.priority(Priority.BACKGROUND)
                .cpuLimit(CpuLimit.percent(25))
                .memoryLimit(4096)
                .taskMemory(2048)
                .allocationPerSecond(3072)
                .maxConcurrency(2)
                .giveWay(false);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            ignoreLeadingAndTrailingWhitespace = false,
            value = {"high|256MB|0.5", "HIGH|256mb|500m", " High | 256 MB | .5 "})
    void spellingsOfAValueMeanTheSame(String priority, String memory, String cpu) {
        set("executor.groups.a.priority", priority);
        set("executor.groups.a.memory-limit", memory);
        set("executor.groups.a.cpu-limit", cpu);

        Settings settings = settings();

        assertThat(ofGroup(settings, "a", "priority")).isEqualTo(Priority.HIGH);
        assertThat(ofGroup(settings, "a", "memory-limit")).isEqualTo(256L << 20);
        assertThat(ofGroup(settings, "a", "cpu-limit")).isEqualTo(CpuLimit.cores(0.5));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cpu.enabled                       | maybe        | true or false
            cpu.sample-interval               | 0ms          | such as 40ms
            cpu.caller-header                 | x tenant     | such as x-tenant
            slots.limit                       | 0            | or adaptive
            slots.limit                       | lots         | or adaptive
            slots.queue-capacity              | -1           | such as 1000
            slots.queue-bytes                 | 1,5GB        | 256MB
            slots.queue-bytes                 | 256M         | 256MB
            slots.queue-bytes                 | 1.5          | 256MB
            slots.queue-bytes                 | 99999999999TB| 256MB
            slots.max-wait                    | 1.5          | such as 500ms
            slots.max-wait                    | 1.5x         | such as 500ms
            slots.max-wait                    | soon         | such as 500ms
            slots.priority-header             | x-bin        | no -bin
            http.priority-header              | x y          | cannot name
            slots.abandon-after               | 0s           | such as 10s
            methods.a.slot                    | forever      | until-closed
            slots.limt                        | 4            | limit, queue-capacity
            slot.limit                        | 4            | cpu, slots, methods
            batching                          | true         | a section
            methods.a.match                   | shop.Cart.Get| shop.Cart/Get
            callers.a.match                   | batch-*      | one whole name
            callers.a.weight                  | heavy        | such as 4 or 0.5
            methods.a.priority                | urgent       | critical, high
            methods.a.prio                    | high         | match, priority
            executor.threads                  | 0            | such as 8
            executor.threads                  | unlimited    | whole number
            executor.cpu-limit                | 150%         | at most 100%
            executor.heap-threshold           | 90           | 90%
            executor.heap-threshold           | most         | 90%
            executor.heap-wait                | -1s          | such as 10s
            executor.spare-threads            | -1           | such as 8
            executor.shutdown-grace-period    | -1s          | such as 10s
            executor.groups.a.cpu-limit       | 0            | above 0
            executor.groups.a.memory-limit    | 0MB          | at least 1
            executor.groups.a.max-concurrency | 0            | at least 1
            batching.max-bytes                | 2MB          | such as 16KB
            batching.read-ahead               | -1KB         | such as 256KB
            """)
    void mistakeIsNamedWithItsValueAndARightForm(String key, String value, String rightForm) {
        set(key, value);

        assertRefused("rpc-resources." + key, "'" + value + "'", rightForm);
    }

    @ParameterizedTest
    @CsvSource({
        "256Mi,262144",
        "256MiB,262144",
        "256 mi,262144",
        "1.5GB,1572864",
        "1.5Gi,1572864",
        ".5MB,512",
        "64Ki,64"
    })
    void sizeMayHaveAFractionOrAUnitOfKubernetes(String text, long kilobytes) {
        set("slots.queue-bytes", text);

        assertThat(general(settings(), "slots.queue-bytes")).isEqualTo(kilobytes * 1024);
    }

    @ParameterizedTest
    @CsvSource({"1.5s,1500", "1.5 S,1500", ".5m,30000", "0.25h,900000", "2s,2000", "PT1.5S,1500"})
    void timeMayHaveAFraction(String text, long millis) {
        set("methods.a.match", "shop.Cart/Get");
        set("methods.a.timeout", text);

        assertThat(settings().methods().firstGiving(OperationRule::timeout).timeout())
                .isEqualTo(Duration.ofMillis(millis));
    }

    @Test
    void variablesBringInNewLabelsWithUnderscoresForDashes(CapturedOutput log) throws IOException {
        variables(Map.of(
                "RPC_RESOURCES_METHODS_X_MATCH", "shop.Cart/Get",
                "RPC_RESOURCES_METHODS_X_MAX_CPU", "1s",
                "RPCRESOURCES_METHODS_CART_PUT_MATCH", "shop.Cart/Put",
                "RPC_RESOURCES_EXECUTOR_GROUPS_NIGHT_REPORT_CPU_LIMIT", "500m",
                "RPC_RESOURCES_SLOTS_QUEUECAPACITY", "5"));
        yaml("rpc-resources.slots.queue-capacity: 9");

        Settings properties = settings();

        assertThat(properties.methods().labels().values()).containsExactlyInAnyOrder("x", "cart-put");
        assertThat(properties
                        .rulesFor("shop.Cart/Get")
                        .firstGiving(OperationRule::maxCpu)
                        .maxCpu())
                .isEqualTo(Duration.ofSeconds(1));
        assertThat(ofGroup(properties, "night-report", "cpu-limit")).isEqualTo(CpuLimit.cores(0.5));
        assertThat(general(properties, "slots.queue-capacity")).isEqualTo(5);
        assertThat(log).doesNotContain("is ignored");
    }

    @Test
    void fractionIsNotCutDownToAWholeNumber() throws IOException {
        yaml("rpc-resources.executor.threads: 1.5");

        assertRefused("rpc-resources.executor.threads", "1.5", "whole number");
    }

    @Test
    void aGroupsLimitsMayBeSpeltOutAsUnlimited() {
        Stream.of("cpu-limit", "memory-limit", "allocation-per-second", "max-concurrency")
                .forEach(limit -> set("executor.groups.a." + limit, "Unlimited"));

        try (RpcResources resources = Spi.start(settings())) {
            assertThat(resources.executor().group("a").withReservation(1L << 50).submit(() -> "ran"))
                    .succeedsWithin(Duration.ofMinutes(1));
            assertThat(resources.snapshot().executor().groups().get(0).memoryLimit())
                    .isNull();
        }
    }

    @Test
    void entryNeedsAMatch() {
        set("methods.a.priority", "high");

        assertRefused("rpc-resources.methods.a.match", "shop.v1.Cart/*");
    }

    @Test
    void anEmptyMatchIsAMissingOneButOtherEmptyValuesMakeNoEntry() {
        set("methods.a.limit", "");
        assertThat(settings()).isEqualTo(Settings.DEFAULTS);

        set("methods.a.match", "${no.such.variable:}");
        assertRefused("rpc-resources.methods.a.match", "needs a match");
    }

    @Test
    void aContradictionIsNamedByItsKeyUnderALabelInBrackets() {
        set("methods[shop.Cart].match", "shop.Cart/*");
        set("methods[shop.Cart].slot", "none");
        set("methods[shop.Cart].limit", "2");

        assertRefused("rpc-resources.methods[shop.Cart].limit", "'2'", "nothing to limit");
    }

    @Test
    void variablesMayGiveAListByIndexOrAGroupWithTheDefaults(CapturedOutput log) {
        variables(Map.of(
                "RPC_RESOURCES_SLOTS_PROPAGATE_EXCEPT_0", "partner",
                "RPC_RESOURCES_SLOTS_PROPAGATE_EXCEPT_1", "billing",
                "RPCRESOURCES_EXECUTOR_GROUPS_CHORES", ""));

        assertThat(settings().general().get(StarterKeys.PROPAGATE_EXCEPT)).containsExactly("partner", "billing");
        assertThat(settings().groupNames()).contains("chores");
        assertThat(log).doesNotContain("is ignored");
    }

    @Test
    void repeatedMatchNamesBothEntries() {
        set("methods.a.match", "shop.Cart/Get");
        set("methods.b.match", "/shop.Cart/Get");

        assertRefused("rpc-resources.methods.a", "rpc-resources.methods.b", "shop.Cart/Get");
    }

    @Test
    void reservationMustFitTheMemoryLimit() {
        set("executor.groups.a.memory-limit", "1MB");
        set("executor.groups.a.task-memory", "2MB");

        assertRefused("rpc-resources.executor.groups.a.task-memory", "2MB", "memory-limit");
    }

    @Test
    void emptySectionsAndValuesMeanTheirDefaults() throws IOException {
        yaml("""
                rpc-resources:
                  slots:
                  methods:
                  cpu:
                    caller-header:
                  executor:
                    cpu-limit:
                    threads:
                    groups:
                      chores:
                """);

        assertThat(settings())
                .isEqualTo(Settings.builder()
                        .executor(executor -> executor.group("chores", group -> {}))
                        .build());
    }

    @Test
    void labelsMergeAcrossSourcesAndKeepTheBaseSpelling(CapturedOutput log) throws IOException {
        variables(Map.of(
                "RPCRESOURCES_EXECUTOR_GROUPS_NIGHTREPORT_CPULIMIT",
                "2",
                "RPCRESOURCES_METHODS_CARTGET_LIMIT",
                "3",
                "RPC_RESOURCES_SLOTS_QUEUE_CAPACITY",
                "5"));
        yaml("rpc-resources.executor.groups.NightReport.max-concurrency: 4");
        yaml("""
                rpc-resources.executor.groups.night-report: {priority: low, cpu-limit: 1}
                rpc-resources.methods.cart-get.match: shop.Cart/Get
                """);

        Settings properties = settings();

        assertThat(properties)
                .isEqualTo(Settings.builder()
                        .executor(executor -> executor.group(
                                "night-report",
                                group -> group.priority(Priority.LOW)
                                        .cpuLimit(CpuLimit.cores(2))
                                        .maxConcurrency(4)))
                        .method("shop.Cart/Get", method -> method.limit(3))
                        .slots(slots -> slots.queueCapacity(5))
                        .build());
        assertThat(properties.methods().labels().values()).containsExactly("cart-get");
        assertThat(general(properties, "slots.queue-capacity")).isEqualTo(5);
        assertThat(log).doesNotContain("is ignored");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"RPCRESOURCES_SLOTS_LIMT", "RPC_RESOURCES_SERVICE_HOST", "RPC_RESOURCES_EXECUTOR_GROUPS_NEW_PRIO"
            })
    void variableThatSetsNothingIsOnlyAWarning(String name, CapturedOutput log) {
        variables(Map.of(name, "secret"));

        assertThat(settings().groupNames()).isEmpty();
        assertThat(log).contains(name + " sets no rpc-resources property").doesNotContain("secret");
    }

    private void assertRefused(String... parts) {
        assertThatThrownBy(this::settings)
                .isInstanceOf(InvalidConfigurationPropertyValueException.class)
                .hasMessageContainingAll(parts);
    }

    private static Object general(Settings settings, String key) {
        return settings.general().get(Settings.key(key));
    }

    private static Object ofGroup(Settings settings, String name, String shortName) {
        Key<?> key = Settings.key("executor.groups.*." + shortName);
        return settings.entries(key.section())
                .get(settings.groupNames().indexOf(name))
                .get(key);
    }

    private Settings settings() {
        return new PropertiesReader(environment).read();
    }

    private void set(String key, String value) {
        environment.setProperty("rpc-resources." + key, value);
    }

    private void variables(Map<String, Object> variables) {
        environment.getPropertySources().addLast(new SystemEnvironmentPropertySource("systemEnvironment", variables));
    }

    private void yaml(String text) throws IOException {
        new YamlPropertySourceLoader()
                .load(text, new ByteArrayResource(text.getBytes(StandardCharsets.UTF_8)))
                .forEach(environment.getPropertySources()::addLast);
    }
}
