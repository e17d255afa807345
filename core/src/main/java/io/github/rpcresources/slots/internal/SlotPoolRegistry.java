package io.github.rpcresources.slots.internal;

import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.slots.SlotOptions;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.slots.Slots;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.time.internal.Cause;
import io.github.rpcresources.time.internal.Wait;
import io.github.rpcresources.util.internal.AlarmTimer;
import io.github.rpcresources.util.internal.BoundedRegistry;
import io.github.rpcresources.util.internal.Clocks;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The server's pool and the app's own. A look-up is compared with the settings that made the pool, so that it still
 * works after they have been changed.
 */
public final class SlotPoolRegistry implements Slots {
    public static final String SERVER = "grpc";
    static final int MAX_APP_POOLS = 256;

    private final SlidingWindows windows;
    private final Clocks clocks;
    private final AlarmTimer timer;
    private final Executor stages;
    private final Function<Cause, Wait> waits;
    private final BoundedRegistry<DefaultSlotPool> pools = new BoundedRegistry<>(MAX_APP_POOLS + 1, other -> {
        throw tooManyPools();
    });
    private final DefaultSlotPool server;
    private volatile boolean closed;

    /**
     * The timer ends waits, and is used only while somebody waits. It stays the caller's to shut down. {@code stages}
     * completes the futures of those who waited. {@code waits} tells the call that this thread works for of a wait.
     */
    public SlotPoolRegistry(
            PoolSettings server,
            SlidingWindows windows,
            Clocks clocks,
            AlarmTimer timer,
            Executor stages,
            Function<Cause, Wait> waits) {
        this.waits = waits;
        this.stages = stages;
        this.windows = windows;
        this.clocks = clocks;
        this.timer = timer;
        this.server =
                pools.get(SERVER, name -> new DefaultSlotPool(name, server, windows, clocks, timer, stages, waits));
    }

    public DefaultSlotPool server() {
        return server;
    }

    /** Returns every pool, the server's included. Only {@link #pool} may add to it. */
    public BoundedRegistry<DefaultSlotPool> all() {
        return pools;
    }

    @Override
    public DefaultSlotPool pool(String name, int limit) {
        PoolSettings wanted = PoolSettings.builder().limit(limit).build();
        DefaultSlotPool pool = findOrMake(name, wanted);
        if (!Objects.equals(pool.declared().fixedLimit(), limit)) {
            throw conflict(pool, "limit " + limit);
        }
        return pool;
    }

    @Override
    public DefaultSlotPool pool(String name, Consumer<SlotOptions> settings) {
        PoolSettings.Builder options = PoolSettings.builder();
        settings.accept(options);
        PoolSettings wanted = options.build();
        checkNoServerOptions(name, wanted);
        DefaultSlotPool pool = findOrMake(name, wanted);
        if (!pool.declared().equals(wanted)) {
            throw conflict(pool, wanted.toString());
        }
        return pool;
    }

    /** Returns the server's pool first, and then the others by name. */
    public List<SlotPoolSnapshot> snapshot() {
        return pools.all().stream()
                .sorted(Comparator.comparing((DefaultSlotPool pool) -> pool != server)
                        .thenComparing(DefaultSlotPool::name))
                .map(DefaultSlotPool::snapshot)
                .toList();
    }

    public void declareMeters(Meters meters) {
        pools.watch(pool -> pool.stats().declareMeters(meters));
    }

    /** Brings quiet pools' adaptive limits and refusal logs up to date. No guarantee depends on it. */
    public void tick() {
        pools.all().forEach(DefaultSlotPool::tick);
    }

    /** Refuses all waiters, and from now on whoever would have to wait. Free slots are still granted. */
    public void close() {
        closed = true;
        pools.all().forEach(DefaultSlotPool::close);
    }

    private DefaultSlotPool findOrMake(String name, PoolSettings settings) {
        checkName(name);
        DefaultSlotPool pool =
                pools.get(name, key -> new DefaultSlotPool(key, settings, windows, clocks, timer, stages, waits));
        if (!pool.name().equals(name)) {
            // Past its cap, a series hands out the entry called "other" if the app has made one.
            throw tooManyPools();
        }
        if (closed) {
            pool.close();
        }
        return pool;
    }

    private static void checkName(String name) {
        if (name.equals(SERVER)) {
            throw new IllegalArgumentException("The pool name 'grpc' is reserved for the server's own pool");
        }
        String clean = Names.clean(name);
        if (name.isBlank() || !clean.equals(name)) {
            throw new IllegalArgumentException("A pool name must be 1 to " + Names.MAX_LENGTH
                    + " printable characters, such as 'db', but was '" + clean + "'");
        }
    }

    private static void checkNoServerOptions(String name, PoolSettings settings) {
        rejectIf(settings.paceStreams(), name, "paceStreams");
        rejectIf(settings.fairShare(), name, "fairShare");
        rejectIf(
                !settings.abandonAfter()
                        .equals(PoolSettings.of(Settings.DEFAULTS).abandonAfter()),
                name,
                "abandonAfter");
    }

    private static void rejectIf(boolean isSet, String name, String option) {
        if (isSet) {
            throw new IllegalArgumentException("Pool '" + Names.clean(name) + "' cannot have " + option
                    + ", which acts on RPCs. Set it on the server's pool, with RpcResources.builder().slots(...) or"
                    + " under rpc-resources.slots");
        }
    }

    private static IllegalArgumentException conflict(DefaultSlotPool pool, String wanted) {
        return new IllegalArgumentException(
                "Pool '" + pool.name() + "' exists with " + pool.declared() + ", so it cannot have " + wanted);
    }

    private static IllegalStateException tooManyPools() {
        return new IllegalStateException("There are " + MAX_APP_POOLS
                + " slot pools already. Name a pool after what it guards, not after a caller or a request");
    }
}
