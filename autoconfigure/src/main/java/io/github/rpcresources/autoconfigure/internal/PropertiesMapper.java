package io.github.rpcresources.autoconfigure.internal;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.internal.RpcResourcesProperties.Batching;
import io.github.rpcresources.autoconfigure.internal.RpcResourcesProperties.Cpu;
import io.github.rpcresources.autoconfigure.internal.RpcResourcesProperties.Executor;
import io.github.rpcresources.autoconfigure.internal.RpcResourcesProperties.Group;
import io.github.rpcresources.autoconfigure.internal.RpcResourcesProperties.Method;
import io.github.rpcresources.autoconfigure.internal.RpcResourcesProperties.Slots;
import io.github.rpcresources.batching.BatchingOptions;
import io.github.rpcresources.cpu.CpuOptions;
import io.github.rpcresources.executor.ExecutorOptions;
import io.github.rpcresources.executor.GroupOptions;
import io.github.rpcresources.internal.EngineSettings;
import io.github.rpcresources.policy.CallerOptions;
import io.github.rpcresources.policy.MethodOptions;
import io.github.rpcresources.policy.internal.HeaderNames;
import io.github.rpcresources.policy.internal.MethodMatch;
import io.github.rpcresources.slots.SlotOptions;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/** Hands the properties to the engine's options. Those judge each value, and this adds which property it came from. */
public final class PropertiesMapper {
    private static final String PATH_PATTERN = "org.springframework.web.util.pattern.PathPattern";

    private final PropertiesReader reader;
    private final PropertiesReader.Reading reading;
    private final RpcResourcesProperties properties;

    public PropertiesMapper(Environment environment) {
        this(new PropertiesReader(environment));
    }

    private PropertiesMapper(PropertiesReader reader) {
        this(reader, reader.readAndCheckKeys());
    }

    private PropertiesMapper(PropertiesReader reader, PropertiesReader.Reading reading) {
        this.reader = reader;
        this.reading = reading;
        this.properties = reading.properties();
    }

    /** Reads only what an app that has switched the starter off still needs, so that no other mistake keeps it down. */
    public static PropertiesMapper ofExecutor(Environment environment) {
        var reader = new PropertiesReader(environment);
        return new PropertiesMapper(reader, new PropertiesReader.Reading(reader.readExecutor(), Map.of()));
    }

    /** Reads these values over the ones that were read before, whatever has become of the environment since. */
    PropertiesMapper overriddenBy(Map<ConfigurationPropertyName, String> overrides) {
        return new PropertiesMapper(new PropertiesReader(List.of(overrides, reading.written())));
    }

    public RpcResourcesProperties properties() {
        return properties;
    }

    /** Returns a key's value as it was written, or else its default, or else nothing. It is null for what is no key. */
    @Nullable
    String textOf(ConfigurationPropertyName name) {
        return isWritten(name) ? reading.written().get(name) : PropertyDefaults.of(name);
    }

    Map<ConfigurationPropertyName, String> written() {
        return reading.written();
    }

    boolean isWritten(ConfigurationPropertyName name) {
        return StringUtils.hasLength(reading.written().get(name));
    }

    /** Returns an entry's label as a key needs it, which is in brackets if that is how it was written. */
    String inAKey(String section, String label) {
        return isWritten(PropertiesReader.nameOf(section + "." + label + ".match")) ? label : "[" + label + "]";
    }

    Optional<String> originOf(ConfigurationPropertyName name) {
        return reader.originOf(name);
    }

    /** Returns the label of each entry under {@code methods}. */
    Map<MethodMatch, String> methodLabels() {
        Map<MethodMatch, String> labels = new HashMap<>();
        properties
                .methods()
                .forEach((label, method) ->
                        labels.put(match("methods." + label + ".match", method.match()), inAKey("methods", label)));
        return labels;
    }

    /** Returns a builder that holds every setting, or throws for the first that cannot work. */
    public RpcResources.Builder toBuilder() {
        RpcResources.Builder builder = RpcResources.builder()
                .cpu(options -> apply(properties.cpu(), options))
                .slots(options -> apply(properties.slots(), options))
                .executor(options -> apply(properties.executor(), options))
                .batching(options -> apply(properties.batching(), options));
        addEntries(builder::method, builder::caller);
        return builder;
    }

    /** Like {@link #toBuilder}, for an engine that is already running. */
    EngineSettings.Builder toSettings() {
        EngineSettings.Builder builder = EngineSettings.builder()
                .cpu(options -> apply(properties.cpu(), options))
                .slots(options -> apply(properties.slots(), options))
                .executor(options -> apply(properties.executor(), options))
                .batching(options -> apply(properties.batching(), options));
        addEntries(builder::addMethod, builder::addCaller);
        return builder;
    }

    private void addEntries(
            BiConsumer<String, Consumer<MethodOptions>> methods, BiConsumer<String, Consumer<CallerOptions>> callers) {
        Map<MethodMatch, String> keysByMatch = new HashMap<>();
        properties.methods().forEach((label, method) -> {
            String key = "methods." + label;
            MethodMatch match = match(key + ".match", method.match());
            String earlier = keysByMatch.putIfAbsent(match, key);
            if (earlier != null) {
                throw reader.invalid(
                        key + ".match",
                        RpcResourcesProperties.PREFIX + "." + earlier
                                + " has the same match. Put both entries' settings under one label");
            }
            methods.accept(match.toString(), options -> apply(key, method, options));
        });
        addCallers(callers);
        set("http.priority-header", properties.http().priorityHeader(), HeaderNames::textHeader);
        if (ClassUtils.isPresent(PATH_PATTERN, getClass().getClassLoader())) {
            var unused = routes(); // Only checked here: the HTTP filter takes them, if there is one.
        }
    }

    /** Returns the routes with the most specific first, or throws for the first that cannot work. */
    public List<RouteRule> routes() {
        return RouteRule.of(properties.routes(), reader);
    }

    private void addCallers(BiConsumer<String, Consumer<CallerOptions>> callers) {
        properties.callers().forEach((label, caller) -> {
            String key = "callers." + label;
            if (caller.match() == null || caller.match().isEmpty()) {
                throw reader.invalid(key + ".match", "Each entry needs a match: the caller's name, such as acme");
            }
            set(
                    key + ".match",
                    caller.match(),
                    match -> callers.accept(match, options -> set(key + ".weight", caller.weight(), options::weight)));
        });
    }

    private MethodMatch match(String key, @Nullable String text) {
        if (text == null || text.isEmpty()) {
            throw reader.invalid(key, "Each entry needs a match, such as shop.v1.Cart/Checkout or shop.v1.Cart/*");
        }
        try {
            return MethodMatch.parse(text);
        } catch (IllegalArgumentException e) {
            throw reader.invalid(key, e.getMessage());
        }
    }

    private void apply(Cpu cpu, CpuOptions options) {
        options.enabled(cpu.enabled()).followAsync(cpu.followAsync());
        set("cpu.sample-interval", cpu.sampleInterval(), options::sampleInterval);
        set("cpu.caller-header", cpu.callerHeader(), options::callerHeader);
    }

    private void apply(Slots slots, SlotOptions options) {
        options.enforce(slots.enforce()).paceStreams(slots.paceStreams());
        options.fairShare(slots.fairShare());
        set("slots.limit", slots.limit(), limit -> applyLimit(limit, options));
        set("slots.queue-capacity", slots.queueCapacity(), options::queueCapacity);
        setBytes("slots.queue-bytes", slots.queueBytes(), options::queueBytes);
        set("slots.max-wait", slots.maxWait(), options::maxWait);
        set("slots.abandon-after", slots.abandonAfter(), options::abandonAfter);
        // Only checked here: the gRPC wiring takes them, if the app has any.
        set("slots.priority-header", slots.priorityHeader(), HeaderNames::textHeader);
        set("slots.propagate-priority", slots.propagatePriority(), HeaderNames::headerToSend);
        for (String channel : slots.propagateExcept()) {
            if (channel.strip().contains(" ")) {
                throw reader.invalid(
                        "slots.propagate-except", "'" + channel + "' is no channel's name. Put commas between names");
            }
        }
    }

    private static void applyLimit(String limit, SlotOptions options) {
        try {
            switch (limit.toLowerCase(Locale.ROOT)) {
                case "unlimited" -> options.unlimited();
                case "adaptive" -> options.adaptiveLimit();
                default -> options.limit(Integer.parseInt(limit));
            }
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("Write a whole number from 1, such as 16, or adaptive, or unlimited", e);
        }
    }

    private void apply(String key, Method method, MethodOptions options) {
        set(key + ".priority", method.priority(), options::priority);
        set(key + ".limit", method.limit(), options::limit);
        set(key + ".batching", method.batching(), options::batching);
        set(key + ".slot", method.slot(), options::slot);
        set(key + ".timeout", method.timeout(), options::timeout);
        set(key + ".max-cpu", method.maxCpu(), options::maxCpu);
        set(key + ".on-cancel", method.onCancel(), options::onCancel);
    }

    private void apply(Executor executor, ExecutorOptions options) {
        options.cpuLimit(executor.cpuLimit()).targetCpu(executor.targetCpu());
        set("executor.threads", executor.threads(), options::threads);
        set("executor.spare-threads", executor.spareThreads(), options::spareThreads);
        set("executor.queue-capacity", executor.queueCapacity(), options::queueCapacity);
        set("executor.heap-threshold", executor.heapThreshold().fraction(), options::heapThreshold);
        set("executor.heap-wait", executor.heapWait(), options::heapWait);
        if (executor.shutdownGracePeriod().isNegative()) {
            throw reader.invalid("executor.shutdown-grace-period", "Write 0 or more, such as 10s");
        }
        executor.groups().forEach((name, group) -> {
            String key = "executor.groups." + name;
            set(key, name, valid -> options.group(valid, groupOptions -> apply(key, group, groupOptions)));
        });
    }

    private void apply(String key, Group group, GroupOptions options) {
        options.cpuLimit(group.cpuLimit());
        set(key + ".priority", group.priority(), options::priority);
        setBytes(key + ".memory-limit", group.memoryLimit(), options::memoryLimit);
        setBytes(key + ".task-memory", group.taskMemory(), options::taskMemory);
        setBytes(key + ".allocation-per-second", group.allocationPerSecond(), options::allocationPerSecond);
        set(key + ".max-concurrency", group.maxConcurrency(), options::maxConcurrency);
        set(key + ".give-way", group.giveWay(), options::giveWay);
        DataSize limit = group.memoryLimit();
        if (limit != null && group.taskMemory().compareTo(limit) > 0) {
            throw reader.invalid(
                    key + ".task-memory", "No task could ever start. Write at most the group's memory-limit, " + limit);
        }
    }

    private void apply(Batching batching, BatchingOptions options) {
        options.enabled(batching.enabled());
        setBytes("batching.max-bytes", batching.maxBytes(), options::maxBytes);
        setBytes("batching.read-ahead", batching.readAhead(), options::readAheadBytes);
        setBytes("batching.memory-limit", batching.memoryLimit(), options::memoryLimitBytes);
    }

    private void setBytes(String key, @Nullable DataSize size, LongConsumer setter) {
        set(key, size, value -> setter.accept(value.toBytes()));
    }

    /** An empty value counts as unset, which is how a profile or a variable takes a setting back. */
    private <T> void set(String key, @Nullable T value, Consumer<T> setter) {
        if (value == null || value.equals("")) {
            return;
        }
        try {
            setter.accept(value);
        } catch (IllegalArgumentException e) {
            throw reader.invalid(key, e.getMessage());
        }
    }
}
