package io.github.rpcresources.streams.internal;

import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.streams.StreamsSnapshot;
import io.github.rpcresources.streams.internal.MethodBacklogs.Unsent;
import io.github.rpcresources.util.internal.BoundedRegistry;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * The backlogs of all streams, with their settings and figures. It lists only those that have written lately or have bytes unsent,
 * so an idle stream costs nothing. Any thread may use it.
 */
public final class Backlogs {
    public static final String SERVER = "server";
    public static final String CLIENT = "client";

    private static final int MAX_METHODS = 1000;
    private static final long SWEEP_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final LongSupplier nanoClock;
    private final Set<Backlog> listed = ConcurrentHashMap.newKeySet();
    private final MemoryLimit memory;
    private final HeldThreads held = new HeldThreads();
    private final BoundedRegistry<MethodBacklogs> served;
    private final BoundedRegistry<MethodBacklogs> outgoing;
    private volatile StreamSettings settings;
    private volatile boolean shuttingDown;
    private volatile boolean closed;

    /** For the sampler only. */
    private long sweptAtNanos;

    public Backlogs(StreamSettings settings, LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        this.memory = new MemoryLimit(listed, nanoClock);
        // The names of served methods are those of their rows, which are bounded already.
        this.served = new BoundedRegistry<>(Integer.MAX_VALUE, name -> new MethodBacklogs(name, SERVER, nanoClock));
        this.outgoing = new BoundedRegistry<>(MAX_METHODS, name -> new MethodBacklogs(name, CLIENT, nanoClock));
        this.settings = settings;
        this.sweptAtNanos = nanoClock.getAsLong();
        memory.setBytes(settings.effectiveMemoryLimitBytes());
    }

    /** The settings bind open streams too. */
    public void reconfigure(StreamSettings wanted) {
        memory.setBytes(wanted.effectiveMemoryLimitBytes());
        settings = wanted;
        wakeSenders();
    }

    public MethodBacklogs served(String name) {
        return served.get(name);
    }

    public MethodBacklogs outgoing(String name) {
        return outgoing.find(name).orElseGet(() -> outgoing.get(Names.clean(name)));
    }

    public Backlog newBacklog(MethodBacklogs method, Backlog.Owner owner) {
        return new Backlog(this, method, owner);
    }

    void add(Backlog backlog) {
        listed.add(backlog);
    }

    void remove(Backlog backlog) {
        listed.remove(backlog);
    }

    long nanoTime() {
        return nanoClock.getAsLong();
    }

    public boolean hasBackpressure() {
        return settings.backpressure();
    }

    public boolean holdsSenderOf(Backlog backlog) {
        return hasBackpressure() && !closed && !(shuttingDown && backlog.isStalled());
    }

    void wakeSenders() {
        listed.forEach(Backlog::wakeSender);
    }

    public MemoryLimit memory() {
        return memory;
    }

    public HeldThreads held() {
        return held;
    }

    /** For the sampler. */
    public void tick() {
        long now = nanoTime();
        if (now - sweptAtNanos < SWEEP_EVERY_NANOS) {
            return;
        }
        sweptAtNanos = now;
        listed.forEach(Backlog::sweep);
        StreamSettings current = settings;
        if (current.backpressure()) {
            long timeoutNanos = TimeUnit.NANOSECONDS.convert(current.stallTimeout());
            for (Backlog backlog : listed) {
                backlog.checkForPinning();
                if (timeoutNanos > 0 && backlog.stillNanos() >= timeoutNanos && !backlog.isEnding()) {
                    backlog.end(StreamLimit.STALL_TIMEOUT);
                }
            }
            memory.enforce();
        }
        addUp();
    }

    private synchronized void addUp() {
        Map<MethodBacklogs, Unsent> byMethod = new HashMap<>();
        listed.forEach(backlog -> byMethod.merge(backlog.method(), Unsent.of(backlog), Unsent::plus));
        methods().forEach(method -> method.setUnsent(byMethod.getOrDefault(method, Unsent.NONE)));
    }

    /** Returns the row of every method that has streamed, on either side. */
    public List<MethodBacklogs> methods() {
        return Stream.concat(served.all().stream(), outgoing.all().stream()).toList();
    }

    private static Unsent unsentOf(Collection<MethodBacklogs> methods) {
        return methods.stream().map(MethodBacklogs::unsent).reduce(Unsent.NONE, Unsent::plus);
    }

    private long ended(StreamLimit limit) {
        return methods().stream().mapToLong(method -> method.ended(limit)).sum();
    }

    public void declareMeters(Meters meters) {
        Map.of(SERVER, served, CLIENT, outgoing).forEach((side, methods) -> {
            Meters ofSide = meters.tagged("side", side);
            ofSide.gauge("streams.unsent", Meters.BYTES, "What streams have written and not yet sent", () ->
                    (double) unsentOf(methods.all()).bytes());
            ofSide.gauge(
                    "streams.stalled",
                    "Streams whose readers have stopped",
                    () -> unsentOf(methods.all()).stalledStreams());
        });
        meters.gauge("streams.memory.limit", Meters.BYTES, "What all streams may have unsent under backpressure", () ->
                (double) memory.bytes());
        meters.gauge("streams.held", "Senders that are waiting for their readers", held::count);
        for (StreamLimit limit : StreamLimit.values()) {
            meters.tagged("reason", limit.name().toLowerCase(Locale.ROOT))
                    .count("streams.ended", "Streams that backpressure has ended", () -> ended(limit));
        }
        served.watch(method -> method.declareServedMeters(meters));
    }

    public StreamsSnapshot snapshot() {
        listed.forEach(Backlog::look);
        addUp();
        List<MethodBacklogs> methods = methods();
        Unsent unsent = unsentOf(methods);
        return new StreamsSnapshot(
                hasBackpressure(),
                unsent.bytes(),
                memory.bytes(),
                held.count(),
                ended(StreamLimit.MEMORY_LIMIT) + ended(StreamLimit.STALL_TIMEOUT),
                unsent.stalledStreams(),
                methods.stream().mapToLong(MethodBacklogs::unmeasured).sum(),
                methods.stream()
                        .map(MethodBacklogs::snapshot)
                        .filter(row -> row.unsentBytes() + row.endedByMemoryLimit() + row.endedByStallTimeout() > 0)
                        .sorted(Comparator.comparingLong(StreamsSnapshot.Method::unsentBytes)
                                .reversed()
                                .thenComparing(StreamsSnapshot.Method::name))
                        .toList());
    }

    /** Lets the senders of stalled streams go on, so that none holds up a graceful shutdown. The others may still finish in it. */
    public void beginShutdown() {
        shuttingDown = true;
        wakeSenders();
    }

    /** Lets every sender go on from now, so that none keeps the process from ending. The memory limit still holds. */
    public void close() {
        closed = true;
        wakeSenders();
    }
}
