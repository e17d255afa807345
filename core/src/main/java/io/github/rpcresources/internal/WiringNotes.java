package io.github.rpcresources.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.advice.internal.CallerNaming;
import io.github.rpcresources.advice.internal.Wired;
import io.github.rpcresources.batching.internal.Batching;
import io.github.rpcresources.call.internal.MethodRegistry;
import io.github.rpcresources.call.internal.RouteRegistry;
import io.github.rpcresources.compat.internal.CallExecutor;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.spi.Propagated;
import io.github.rpcresources.spi.Wiring;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Collects what the adapters have wired, and gives it to the rules as values. */
public final class WiringNotes implements Wiring {
    private static final int MAX_CHANNELS_SHOWN = 20;

    private final MethodRegistry methods;
    private final RouteRegistry routes;
    private final Batching batching;
    private final Set<String> served = ConcurrentHashMap.newKeySet();
    private final Set<String> grpcStacks = new ConcurrentSkipListSet<>();
    private final Set<Executor> executors = new CopyOnWriteArraySet<>();
    private volatile UnaryOperator<Executor> unwrapper = UnaryOperator.identity();
    private volatile ToIntFunction<String> poolSizes = prefix -> 0;
    private volatile boolean hasServer;
    private volatile boolean hasCallerResolver;
    private volatile boolean hasHttpCallerResolver;
    private volatile boolean admitsHttp;
    private volatile boolean billsHttp;
    private final Set<Propagated> propagated = new CopyOnWriteArraySet<>();

    @GuardedBy("this")
    private boolean anyChannel;

    /** The names that are to be excepted, and those of the channels that have been. */
    @GuardedBy("this")
    private final Set<String> listed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    @GuardedBy("this")
    private final Set<String> excepted = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    @GuardedBy("this")
    private final Set<String> sending = new TreeSet<>();

    WiringNotes(MethodRegistry methods, RouteRegistry routes, Batching batching) {
        this.methods = methods;
        this.routes = routes;
        this.batching = batching;
    }

    public void noteServer() {
        hasServer = true;
    }

    /** Notes a method that a started server serves. */
    public void noteServed(String method) {
        served.add(method);
    }

    /** Notes the executor that runs all calls of a started server. */
    public void noteExecutor(Executor executor) {
        executors.add(executor);
    }

    @Override
    public void unwrapExecutorsWith(UnaryOperator<Executor> toWrapped) {
        unwrapper = toWrapped;
    }

    Executor unwrap(Executor executor) {
        return unwrapper.apply(executor);
    }

    @Override
    public void sizeThreadPoolsWith(ToIntFunction<String> threadsByPrefix) {
        poolSizes = threadsByPrefix;
    }

    int threadsOfPool(String prefix) {
        return poolSizes.applyAsInt(prefix);
    }

    Wired.Executors executors() {
        return new Wired.Executors(
                executors.stream().anyMatch(CallExecutor::isDirect),
                executors.stream()
                        .map(unwrapper)
                        .mapToLong(WiringNotes::roomOf)
                        .min()
                        .orElse(Long.MAX_VALUE));
    }

    private static long roomOf(Executor executor) {
        return executor instanceof ThreadPoolExecutor pool
                ? (long) pool.getMaximumPoolSize()
                        + pool.getQueue().size()
                        + pool.getQueue().remainingCapacity()
                : Long.MAX_VALUE;
    }

    public void noteCallerResolver() {
        hasCallerResolver = true;
    }

    /** Notes a channel that was wired with propagation on. */
    public synchronized void noteChannel(@Nullable String name, boolean isExcepted) {
        anyChannel = true;
        if (name != null && isExcepted) {
            excepted.add(name);
        } else if (name != null && sending.size() < MAX_CHANNELS_SHOWN) {
            sending.add(Names.clean(name));
        }
    }

    @Override
    public void noteGrpcStack(String name) {
        grpcStacks.add(name);
    }

    @Override
    public void noteHttpAccounting() {
        billsHttp = true;
    }

    @Override
    public void noteHttpAdmission() {
        admitsHttp = true;
    }

    @Override
    public void noteHttpCallerResolver() {
        hasHttpCallerResolver = true;
    }

    @Override
    public synchronized void notePropagation(Set<Propagated> what, List<String> except) {
        propagated.addAll(what);
        listed.addAll(except.stream()
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList());
    }

    @Override
    public Transports transports() {
        return new Transports(
                hasServer || !grpcStacks.isEmpty() || !methods.stats().all().isEmpty(),
                List.copyOf(grpcStacks),
                serversMethods().stream()
                        .filter(name -> !MethodRegistry.isHousekeeping(name))
                        .count(),
                billsHttp,
                admitsHttp,
                routes.hasLimits());
    }

    private Set<String> serversMethods() {
        Set<String> names = new HashSet<>(served);
        methods.stats().all().forEach(method -> names.add(method.name()));
        return names;
    }

    @Override
    public boolean propagates(Propagated what) {
        return propagated.contains(what);
    }

    @Override
    public boolean batchesCalls() {
        return batching.calls().isWanted();
    }

    @Override
    public void noteServerExecutor(ServerExecutor executor) {
        batching.calls().noteServer(executor);
    }

    Wired.Methods methods() {
        return new Wired.Methods(!served.isEmpty(), serversMethods(), Set.copyOf(batching.clientMethods()));
    }

    Wired.Callers callers() {
        CallerNaming unresolved = served.isEmpty() ? CallerNaming.NO_CALLS : CallerNaming.UNNAMED;
        CallerNaming http = hasHttpCallerResolver ? CallerNaming.NAMED : CallerNaming.UNNAMED;
        return new Wired.Callers(
                hasCallerResolver ? CallerNaming.NAMED : unresolved,
                admitsHttp ? http : CallerNaming.NO_CALLS,
                routes.hasLimits(),
                hasCallerResolver || hasHttpCallerResolver);
    }

    synchronized Wired.Channels channels() {
        List<String> inVain = new ArrayList<>(listed);
        inVain.removeAll(excepted);
        return new Wired.Channels(
                propagated.stream().sorted().toList(),
                anyChannel,
                List.copyOf(inVain),
                List.copyOf(sending),
                batching.missesChannels());
    }
}
