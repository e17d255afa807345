package io.github.rpcresources.batching.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.compat.internal.BatchingAccess;
import io.github.rpcresources.compat.internal.Compatibility;
import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.internal.MethodMatch;
import io.github.rpcresources.spi.Probe;
import io.github.rpcresources.spi.settings.OperationRule;
import io.github.rpcresources.spi.settings.OperationRules;
import io.github.rpcresources.util.internal.BoundedRegistry;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Batching's settings, state and figures. It loads without grpc-java, and touches it only if switched on. */
public final class Batching {
    private static final int MAX_METHODS = 1000;
    private static final long SWEEP_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final SlidingWindows windows;
    private final CallBatching calls;
    private final BoundedRegistry<StreamStats> server;
    private final BoundedRegistry<StreamStats> client;
    private final Set<String> clientMethods = ConcurrentHashMap.newKeySet();

    final MemoryBudget memory = new MemoryBudget(0);

    private volatile Coverage coverage;
    private volatile boolean channelLeftOut;

    /** Set when batching is first wanted, and stays: streams outlive the settings that batched them. */
    private volatile @Nullable Probe<BatchingAccess> probe;

    // Touched by the sampler only.
    private long sweptAtNanos;

    /**
     * Which streams are to be batched, and how.
     *
     * @param wanted whether any are
     * @param clientAnswers what clients' calls have been told so far, by method
     */
    private record Coverage(
            BatchingSettings settings,
            OperationRules<MethodMatch> rules,
            boolean wanted,
            Map<String, Boolean> clientAnswers) {
        boolean asksFor(String method) {
            Boolean given = rules.matching(match -> match.matches(method)).first(OperationRule::batching);
            return requireNonNullElse(given, settings.enabled());
        }
    }

    public Batching(BatchingSettings settings, OperationRules<MethodMatch> rules, SlidingWindows windows) {
        this.windows = windows;
        this.calls = new CallBatching(settings, windows);
        this.server = newSeries("server");
        this.client = newSeries("client");
        this.coverage = prepare(settings, rules);
        this.sweptAtNanos = System.nanoTime();
    }

    /** Takes other settings, from one thread at a time. The memory limit binds all streams, and the rest new ones. */
    public void reconfigure(BatchingSettings settings, OperationRules<MethodMatch> rules) {
        coverage = prepare(settings, rules);
    }

    private Coverage prepare(BatchingSettings settings, OperationRules<MethodMatch> rules) {
        boolean wanted =
                settings.enabled() || rules.all().stream().anyMatch(rule -> Boolean.TRUE.equals(rule.batching()));
        if (wanted && probe == null) {
            probe = Compatibility.probeBatching();
        }
        if (access() != null) {
            memory.setLimitBytes(settings.effectiveMemoryLimitBytes());
        }
        return new Coverage(settings, rules, wanted, new ConcurrentHashMap<>());
    }

    /** Returns the probe of grpc-java. It is empty unless batching is wanted. */
    public Optional<Probe<?>> probe() {
        return coverage.wanted ? Optional.ofNullable(probe) : Optional.empty();
    }

    private @Nullable BatchingAccess access() {
        Probe<BatchingAccess> done = probe;
        return done == null ? null : done.found();
    }

    public CallBatching calls() {
        return calls;
    }

    BatchingSettings settings() {
        return coverage.settings;
    }

    void noteChannelLeftOut() {
        channelLeftOut = true;
    }

    /** Returns whether batching was switched on after a channel had been built without it. */
    public boolean missesChannels() {
        return channelLeftOut && isActive();
    }

    private BoundedRegistry<StreamStats> newSeries(String side) {
        return new BoundedRegistry<>(MAX_METHODS, name -> new StreamStats(name, side, windows));
    }

    public boolean isActive() {
        return coverage.wanted && access() != null;
    }

    /** Returns whether calls of this method are to be batched. */
    public boolean covers(String method) {
        return coverage.asksFor(method) && access() != null;
    }

    /** Like {@link #covers}, for each call of a client. It remembers the method. */
    boolean coversClient(String method) {
        Map<String, Boolean> answers = coverage.clientAnswers;
        Boolean known = answers.get(method);
        if (known == null) {
            known = covers(method);
            if (clientMethods.size() < MAX_METHODS || clientMethods.contains(method)) {
                clientMethods.add(method);
                answers.put(method, known);
            }
        }
        return known;
    }

    /** Returns the streaming methods that clients have called while batching was active, batched or not. */
    public Set<String> clientMethods() {
        return Collections.unmodifiableSet(clientMethods);
    }

    /** Takes memory back from streams that are idle or gone. No call depends on it. */
    public void tick() {
        long now = System.nanoTime();
        if (now - sweptAtNanos >= SWEEP_EVERY_NANOS) {
            sweptAtNanos = now;
            memory.sweep();
        }
    }

    public long memoryBytes() {
        return memory.usedBytes();
    }

    public long memoryLimit() {
        return memory.limitBytes();
    }

    /** Returns how often a stream has asked for memory in vain. */
    public long memoryDenials() {
        return memory.denials();
    }

    BatchingAccess internals() {
        return requireNonNull(access(), "batching is not active");
    }

    public BoundedRegistry<StreamStats> serverStats() {
        return server;
    }

    BoundedRegistry<StreamStats> clientStats() {
        return client;
    }

    public void declareMeters(Meters meters) {
        meters.gauge(
                "batching.active",
                "1 if batching of streams is switched on and supported, otherwise 0",
                () -> isActive() ? 1 : 0);
        meters.once(
                this::isActive,
                () -> meters.gauge("batching.memory", Meters.BYTES, "Memory that streams hold for batching", () ->
                        (double) memoryBytes()));
        meters.optionalGauge(
                "batching.memory.limit",
                Meters.BYTES,
                "Memory that streams may hold for batching",
                () -> isActive() ? memoryLimit() : null);
        calls.declareMeters(meters);
        server.watch(stream -> stream.declareMeters(meters));
        client.watch(stream -> stream.declareMeters(meters));
    }

    public BatchingSnapshot snapshot() {
        boolean wanted = coverage.wanted;
        boolean active = wanted && access() != null;
        return new BatchingSnapshot(
                active ? "active" : wanted ? "unsupported" : "off",
                probe().map(Probe::failure).orElse(null),
                Stream.concat(server.all().stream(), client.all().stream())
                        .map(StreamStats::snapshot)
                        .sorted(Comparator.comparingLong(BatchingSnapshot.Method::messages)
                                .reversed()
                                .thenComparing(BatchingSnapshot.Method::name))
                        .toList(),
                active ? memoryBytes() : null,
                active ? memoryLimit() : null,
                calls.snapshot(settings()));
    }
}
