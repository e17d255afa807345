package io.github.rpcresources.batching.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.batching.BatchingOptions;
import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.internal.MethodRules;
import io.github.rpcresources.util.internal.BoundedRegistry;
import java.lang.System.Logger.Level;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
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

    private final boolean byDefault;
    private final MethodRules rules;
    private final SlidingWindows windows;
    private final BoundedRegistry<StreamStats> server;
    private final BoundedRegistry<StreamStats> client;
    private final Map<String, Boolean> clientMethods = new ConcurrentHashMap<>();

    final int maxBytes;
    final int readAheadBytes;
    final MemoryBudget memory;
    private final @Nullable GrpcInternals internals;
    private final @Nullable String unsupportedReason;

    // Touched by the sampler only.
    private long sweptAtNanos;

    public Batching(BatchingConfig options, MethodRules rules, SlidingWindows windows) {
        this.byDefault = options.enabled();
        this.maxBytes = options.maxBytes();
        this.readAheadBytes = options.readAheadBytes();
        this.rules = rules;
        this.windows = windows;
        this.server = newSeries("server");
        this.client = newSeries("client");

        GrpcInternals checked = null;
        String problem = null;
        if (byDefault || rules.all().stream().anyMatch(rule -> Boolean.TRUE.equals(rule.batching()))) {
            try {
                checked = new GrpcInternals();
            } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
                problem = "grpc-java is missing, or its internals are not as expected: " + e;
                System.getLogger(BatchingOptions.class.getPackageName())
                        .log(Level.WARNING, "Streams will not be batched: " + problem);
            }
        }
        this.internals = checked;
        this.unsupportedReason = problem;
        this.memory = new MemoryBudget(checked == null ? 0 : options.memoryLimitBytes());
        this.sweptAtNanos = System.nanoTime();
    }

    private BoundedRegistry<StreamStats> newSeries(String side) {
        return new BoundedRegistry<>(MAX_METHODS, name -> new StreamStats(name, side, windows));
    }

    /** Returns the names of grpc-java's classes whose private members are used, for ahead-of-time compilers. */
    public static List<String> reflectedTypes() {
        Stream<String> core = Stream.of(
                        "ServerCallImpl",
                        "AbstractServerStream",
                        "AbstractClientStream",
                        "AbstractServerStream$TransportState",
                        "ServerImpl$JumpToApplicationThreadServerStreamListener",
                        "SerializingExecutor",
                        "Framer",
                        "ManagedChannelImplBuilder",
                        "AbstractStream",
                        "AbstractStream$TransportState",
                        "MessageFramer",
                        "MessageFramer$OutputStreamAdapter",
                        "MessageDeframer",
                        "TransportTracer",
                        "ThreadOptimizedDeframer",
                        "StreamListener$MessageProducer")
                .map(name -> "io.grpc.internal." + name);
        Stream<String> netty = Stream.of(
                        "NettyServerStream$TransportState", "NettyClientStream$TransportState", "NettyChannelBuilder")
                .flatMap(name -> Stream.of("io.grpc.netty." + name, "io.grpc.netty.shaded.io.grpc.netty." + name));
        return Stream.of(
                        core,
                        netty,
                        Stream.of(
                                "io.grpc.PartialForwardingServerCall",
                                "io.grpc.ServerInterceptors$InterceptCallHandler"))
                .flatMap(names -> names)
                .toList();
    }

    public boolean isActive() {
        return internals != null;
    }

    /** Returns whether calls of this method are to be batched. */
    public boolean covers(String method) {
        return isActive() && rules.batching(method, byDefault);
    }

    /** Like {@link #covers}, for each call of a client. It remembers the method. */
    boolean coversClient(String method) {
        Boolean known = clientMethods.get(method);
        if (known == null) {
            known = covers(method);
            if (clientMethods.size() < MAX_METHODS) {
                clientMethods.put(method, known);
            }
        }
        return known;
    }

    /** Returns the streaming methods that clients have called while batching was active, batched or not. */
    public Set<String> clientMethods() {
        return Collections.unmodifiableSet(clientMethods.keySet());
    }

    /** Returns whether the method's own settings rule batching out. */
    public boolean isSwitchedOffFor(String method) {
        return !rules.batching(method, true);
    }

    /** Says why a served method takes the stock path although its settings ask for batching. Empty if they do not. */
    public Optional<String> whyServerSkips(String method) {
        if (!rules.batching(method, byDefault)) {
            return Optional.empty();
        }
        return Optional.ofNullable(unsupportedReason)
                .or(() -> server.find(method).map(StreamStats::reason))
                .or(() -> Optional.of("read-ahead is off, or the messages are compressed"));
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

    GrpcInternals internals() {
        return requireNonNull(internals, "batching is not active");
    }

    public BoundedRegistry<StreamStats> serverStats() {
        return server;
    }

    public BoundedRegistry<StreamStats> clientStats() {
        return client;
    }

    public BatchingSnapshot snapshot() {
        String state = isActive() ? "active" : unsupportedReason == null ? "off" : "unsupported";
        return new BatchingSnapshot(
                state,
                unsupportedReason,
                Stream.concat(server.all().stream(), client.all().stream())
                        .map(StreamStats::snapshot)
                        .sorted(Comparator.comparingLong(BatchingSnapshot.Method::messages)
                                .reversed()
                                .thenComparing(BatchingSnapshot.Method::name))
                        .toList(),
                isActive() ? memoryBytes() : null,
                isActive() ? memoryLimit() : null);
    }
}
