package io.github.rpcresources.slots.internal;

import io.github.rpcresources.cpu.internal.CallerRegistry;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.testing.TestCallers;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A server and its traffic, all drawn from one seed. The traffic is steady, something happens to it for a while, and then it
 * is steady again.
 *
 * @param foreignThreads the busy threads of other processes on the same cores
 * @param resources the size of each, such as a connection pool
 */
record Scenario(
        long seed,
        int cores,
        int foreignThreads,
        int executorThreads,
        List<Integer> resources,
        List<Traffic> traffic,
        Event event) {
    static final int UNBOUNDED = Integer.MAX_VALUE;

    /** Where a method spends its time, if not on a resource. */
    static final int CPU = -1;

    static final int ELSEWHERE = -2;

    /** The last seconds of a run, which come at least {@link #RECOVERY_SECONDS} after the event. */
    static final int LAST_SECONDS = 3;

    private static final int RECOVERY_SECONDS = 7;
    private static final int SECONDS = 22;

    /** It keeps a run quick. */
    private static final double MAX_PER_SECOND = 3000;

    enum Jitter {
        SLIGHT,
        WIDE,
        EXPONENTIAL,
        LOG_NORMAL
    }

    /**
     * The calls of one method.
     *
     * @param place the number of a resource, or {@link #CPU} or {@link #ELSEWHERE}
     * @param deadlineMillis 0 for none
     * @param clients how many send one call at a time, or 0 if calls come at random, {@code perSecond}
     */
    record Traffic(
            int place,
            double millis,
            Jitter jitter,
            long deadlineMillis,
            double perSecond,
            int clients,
            int retries,
            boolean stopsAtDeadline) {}

    enum Kind {
        NOTHING,
        FLOOD,
        FLOOD_OF_ALL,
        BURST,
        SLOWDOWN,
        FLOOD_AND_SLOWDOWN,
        PARTIAL_HANG,
        HANG,
        PAUSE
    }

    /** What happens to the first method, or to all. */
    record Event(Kind kind, double atSecond, double seconds, double factor) {
        double slowdown() {
            return kind == Kind.SLOWDOWN ? Math.min(factor, 10) : kind == Kind.FLOOD_AND_SLOWDOWN ? 3 : 1;
        }
    }

    static Scenario of(long seed) {
        var random = new SplittableRandom(seed);
        int cores = oneOf(random, 2, 2, 4, 8);
        int foreign = oneOf(random, 0, 0, 0, 0, 0, 2 * cores);
        int threads = oneOf(random, UNBOUNDED, UNBOUNDED, UNBOUNDED, UNBOUNDED, UNBOUNDED, 8, 16, 64);
        List<Integer> resources = List.of(oneOf(random, 2, 4, 8, 16, 50), oneOf(random, 2, 4, 8, 16, 50));
        List<Integer> places = IntStream.range(0, oneOf(random, 1, 1, 2, 2, 3, 4, 12))
                .mapToObj(i -> oneOf(random, 0, 0, 1, CPU, ELSEWHERE))
                .toList();
        List<Traffic> traffic = new ArrayList<>();
        for (int place : places) {
            double size =
                    place == CPU ? cores * (foreign > 0 ? 0.3 : 1) : place == ELSEWHERE ? 30 : resources.get(place);
            double part = Math.min(
                    size / places.stream().filter(other -> other == place).count(), (double) threads / places.size());
            double millis = place == CPU ? between(random, 1, 50) : between(random, 5, place == ELSEWHERE ? 500 : 100);
            double load = Math.min(random.nextDouble(0.2, 0.9), MAX_PER_SECOND / 4 * millis / 1000 / part);
            boolean closed = random.nextInt(4) == 0 && part * 1000 / millis <= MAX_PER_SECOND;
            traffic.add(new Traffic(
                    place,
                    millis,
                    oneOf(random, Jitter.values()),
                    random.nextInt(5) == 0 ? 0 : (long) Math.max(100, millis * between(random, 3, 50)),
                    closed ? 0 : Math.round(10_000 * load * part / millis) / 10.0,
                    closed ? (int) Math.ceil(part * between(random, 0.5, 8)) : 0,
                    oneOf(random, 0, 0, 0, 2),
                    random.nextBoolean()));
        }
        Kind kind = random.nextInt(4) == 0 ? Kind.FLOOD : oneOf(random, Kind.values());
        double at = oneOf(random, 0, 2, 3, 4);
        double seconds = between(random, 0.5, SECONDS - LAST_SECONDS - RECOVERY_SECONDS - 4);
        return new Scenario(
                seed,
                cores,
                foreign,
                threads,
                resources,
                traffic,
                new Event(kind, at, seconds, between(random, 2, 40)));
    }

    @SafeVarargs
    private static <T> T oneOf(SplittableRandom random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** Each doubling in the range is as likely as any other. */
    private static double between(SplittableRandom random, double least, double most) {
        return Math.round(10 * Math.exp(random.nextDouble(Math.log(least), Math.log(most)))) / 10.0;
    }

    Scenario withoutEvent() {
        return new Scenario(
                seed, cores, foreignThreads, executorThreads, resources, traffic, new Event(Kind.NOTHING, 0, 0, 1));
    }

    /** Returns whether calls that hang take an executor's threads. Nothing can take those back for a more important call. */
    boolean hangsOnThreads() {
        return executorThreads != UNBOUNDED && (event.kind == Kind.HANG || event.kind == Kind.PARTIAL_HANG);
    }

    /** Returns whether they take them for good. */
    boolean leaksThreads() {
        Traffic first = traffic.get(0);
        return hangsOnThreads() && !(first.stopsAtDeadline && first.deadlineMillis > 0);
    }

    /** Returns how many such calls could be served each second, were there no others. */
    double capacityOf(Traffic calls) {
        double size = switch (calls.place) {
            case CPU -> (double) cores * cores / (cores + foreignThreads);
            case ELSEWHERE -> UNBOUNDED;
            default -> resources.get(calls.place);
        };
        return Math.min(size, executorThreads) * 1000 / calls.millis;
    }

    /** Returns the mean run time of the slowest method that shares anything with the first, at its slowest. */
    double longestMillis() {
        Traffic first = traffic.get(0);
        double longest = first.millis * event.slowdown();
        for (Traffic other : traffic) {
            if (other.place == first.place || executorThreads != UNBOUNDED) {
                longest = Math.max(longest, other.millis);
            }
        }
        return longest;
    }

    /** Returns whether no other method can take anything from this one. */
    boolean sharesNothing(int method) {
        int place = traffic.get(method).place;
        return executorThreads == UNBOUNDED
                && (place == ELSEWHERE
                        || traffic.stream()
                                        .filter(other -> other.place == place)
                                        .count()
                                == 1);
    }

    /**
     * What became of one method's calls.
     *
     * @param lastRefusals those of the {@link #LAST_SECONDS}
     * @param lastMissed the calls of those seconds that were not served in time
     */
    record Tally(int ended, int answered, int inTime, int refusals, int lastRefusals, int lastMissed) {}

    /** Runs the traffic, and returns a tally for each method. Further traffic, if any, is critical and comes last. */
    List<Tally> run(PoolSettings.Builder options, List<Traffic> critical) {
        var server = new SimulatedServer(options, cores, seed);
        server.setBusyThreads(0, foreignThreads);
        server.setExecutorSize(executorThreads);
        List<SimulatedResource> pools =
                resources.stream().map(SimulatedResource::new).toList();
        CallerRegistry callers = TestCallers.registry();
        List<SimulatedServer.Method> methods = new ArrayList<>();
        for (int i = 0; i < traffic.size() + critical.size(); i++) {
            boolean isCritical = i >= traffic.size();
            Traffic calls = isCritical ? critical.get(i - traffic.size()) : traffic.get(i);
            String tenant = "tenant" + i % 3;
            SimulatedServer.Method method = server.method(isCritical ? Priority.CRITICAL : Priority.NORMAL)
                    .from(() -> callers.forCall(tenant))
                    .on(calls.place < 0 ? null : pools.get(calls.place));
            start(method, calls);
            methods.add(method);
        }
        for (int i = 0; i < (event.kind == Kind.FLOOD_OF_ALL ? traffic.size() : 1); i++) {
            schedule(server, methods.get(i), traffic.get(i));
        }
        server.run(SECONDS - LAST_SECONDS);
        List<Tally> first = methods.stream()
                .map(method ->
                        new Tally(method.ended(), method.answered(), method.servedInTime(), method.refusals(), 0, 0))
                .toList();
        server.run(LAST_SECONDS);
        return IntStream.range(0, methods.size())
                .mapToObj(i -> {
                    SimulatedServer.Method last = methods.get(i);
                    return new Tally(
                            first.get(i).ended + last.ended(),
                            first.get(i).answered + last.answered(),
                            first.get(i).inTime + last.servedInTime(),
                            first.get(i).refusals + last.refusals(),
                            last.refusals(),
                            last.ended() - last.servedInTime());
                })
                .toList();
    }

    private static void start(SimulatedServer.Method method, Traffic calls) {
        setCost(method, calls, 1);
        method.retries(calls.retries)
                .giveOrTake(calls.jitter == Jitter.WIDE ? 0.3 : 0.1)
                .exponential(calls.jitter == Jitter.EXPONENTIAL)
                .logNormal(calls.jitter == Jitter.LOG_NORMAL ? 1 : 0);
        if (calls.deadlineMillis > 0) {
            method.deadline(calls.deadlineMillis);
        }
        if (calls.stopsAtDeadline) {
            method.stopsAtDeadline();
        }
        if (calls.clients > 0) {
            method.clients(calls.clients);
        }
        method.perSecond(calls.perSecond);
    }

    private static void setCost(SimulatedServer.Method method, Traffic calls, double factor) {
        double median = factor * calls.millis * (calls.jitter == Jitter.LOG_NORMAL ? Math.exp(-0.5) : 1);
        method.cpu(calls.place == CPU ? median : 0.02).sleep(calls.place == CPU ? 0 : median);
    }

    private void schedule(SimulatedServer server, SimulatedServer.Method method, Traffic calls) {
        double usual = calls.clients > 0 ? 1000 / calls.millis : calls.perSecond;
        double flood =
                Math.min(event.factor * usual, MAX_PER_SECOND / (event.kind == Kind.FLOOD_OF_ALL ? traffic.size() : 1));
        server.after(event.atSecond, () -> {
            switch (event.kind) {
                case NOTHING -> {}
                case FLOOD, FLOOD_OF_ALL -> method.perSecond(flood);
                case SLOWDOWN -> setCost(method, calls, event.slowdown());
                case FLOOD_AND_SLOWDOWN -> setCost(method.perSecond(flood), calls, event.slowdown());
                case PARTIAL_HANG -> method.hanging(1 / event.factor);
                case HANG -> method.hanging(1);
                case PAUSE -> server.pause((long) (event.seconds * 100));
                case BURST ->
                    IntStream.range(0, 2)
                            .forEach(i -> server.after(i * event.seconds, () -> {
                                method.perSecond(50 * flood);
                                server.after(0.005, () -> method.perSecond(calls.perSecond));
                            }));
            }
        });
        server.after(event.atSecond + event.seconds, () -> {
            if (event.kind != Kind.BURST) {
                setCost(method.hanging(0).perSecond(calls.perSecond), calls, 1);
            }
        });
    }
}
