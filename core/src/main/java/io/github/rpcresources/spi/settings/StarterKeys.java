package io.github.rpcresources.spi.settings;

import static io.github.rpcresources.spi.settings.ValueType.COUNT;
import static io.github.rpcresources.spi.settings.ValueType.SWITCH;
import static io.github.rpcresources.spi.settings.ValueType.TEXT;

import io.github.rpcresources.cpu.internal.CpuSettings;
import io.github.rpcresources.executor.internal.ExecutorSettings;
import io.github.rpcresources.executor.internal.GroupSettings;
import io.github.rpcresources.load.internal.LoadMeter;
import io.github.rpcresources.policy.internal.HeaderNames;
import io.github.rpcresources.slots.internal.PoolSettings;
import java.time.Duration;
import java.util.List;

/** The keys that the Spring starter reads. Those that belong to no part of the engine are declared here. */
public final class StarterKeys {
    static final Section TOP = Section.of("");
    static final Section METRICS = Section.of("metrics");
    static final Section HTTP = Section.of("http");

    public static final Key<Boolean> ENABLED = TOP.key("enabled", SWITCH)
            .byDefault("true")
            .means(
                    "With `false`, nothing is measured, throttled or shed, and [the app still works](#switching-it-off)");

    public static final Key<Boolean> METRICS_ENABLED = METRICS.key("enabled", SWITCH)
            .byDefault("true")
            .means("Publish the figures as Micrometer [meters](endpoint.md#meters)");

    public static final Key<Boolean> FAST_OBSERVATIONS = METRICS.key("fast-observations", SWITCH)
            .byDefault("true")
            .means("Count the messages of streams [cheaply](observations.md), into the same `grpc.*` meters."
                    + " It does not depend on `metrics.enabled`");

    public static final Key<Boolean> SPANS = METRICS.key("spans", SWITCH)
            .byDefault("true")
            .means(
                    "Put each call's cost and waits [on its span](time.md#on-spans). It does not depend on `metrics.enabled`");

    public static final Key<Integer> METERED_CALLERS = METRICS.key("callers", COUNT)
            .byDefault("0")
            .between("0", "10000", "50")
            .means("Callers with [meters of their own](callers.md#meters), beyond the configured ones");

    public static final Key<Boolean> HTTP_ENABLED = HTTP.key("enabled", SWITCH)
            .byDefault("true")
            .means("Charge the cost of Spring MVC and WebFlux requests to [their routes](cpu.md#http-routes)");

    public static final Key<Boolean> HTTP_ADMISSION = HTTP.key("admission", SWITCH)
            .byDefault("false")
            .means("Requests to Spring MVC and WebFlux take slots from the server's pool, and a refusal is a 503."
                    + " Routes need it");

    public static final Key<String> HTTP_PRIORITY_HEADER = HTTP.key("priority-header", TEXT)
            .checkedBy(HeaderNames::textHeader)
            .means("Header in which HTTP requests may choose their priority. Any browser can set it");

    public static final Key<Boolean> CPU_ENABLED = CpuSettings.ENABLED;
    public static final Key<String> CALLER_HEADER = CpuSettings.CALLER_HEADER;

    public static final Key<String> SLOT_LIMIT = PoolSettings.LIMIT;
    public static final Key<Duration> MAX_WAIT = PoolSettings.MAX_WAIT;
    public static final Key<Boolean> FAIR_SHARE = PoolSettings.FAIR_SHARE;
    public static final Key<Boolean> ENFORCE = PoolSettings.ENFORCE;
    public static final Key<String> PRIORITY_HEADER = PoolSettings.PRIORITY_HEADER;
    public static final Key<String> PROPAGATE_PRIORITY = PoolSettings.PROPAGATE_PRIORITY;
    public static final Key<String> PROPAGATE_CALLER = PoolSettings.PROPAGATE_CALLER;
    public static final Key<List<String>> PROPAGATE_EXCEPT = PoolSettings.PROPAGATE_EXCEPT;
    public static final Key<Boolean> RETRY_PUSHBACK = PoolSettings.RETRY_PUSHBACK;
    public static final Key<Boolean> PACE_STREAMS = PoolSettings.PACE_STREAMS;
    public static final Key<Duration> ABANDON_AFTER = PoolSettings.ABANDON_AFTER;

    public static final Key<Duration> SHUTDOWN_GRACE_PERIOD = ExecutorSettings.SHUTDOWN_GRACE_PERIOD;

    public static final Key<Boolean> LOAD_REPORTS = LoadMeter.ENABLED;

    public static final Section EXECUTOR = ExecutorSettings.SECTION;
    public static final Section GROUPS = GroupSettings.SECTION;

    private StarterKeys() {}
}
