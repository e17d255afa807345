package io.github.rpcresources.slots.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.testing.FakeClocks;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * A server on fake time, with the real pool in front of it and Poisson arrivals from a seeded generator.
 *
 * <p>A granted call waits for its thread to wake, uses the CPU, which all calls share equally, and then sleeps, perhaps
 * on a resource of fixed size.
 */
final class SimulatedServer {
    private static final long WAKE_UP_NANOS = 300_000;

    private final SplittableRandom random = new SplittableRandom(Long.getLong("simulation.seed", 1));
    private final int cores;
    private final TestPool test;
    private final List<Method> methods = new ArrayList<>();

    /** Calls on the CPU, by the value of {@link #cpuPerCall} at which they will be done. */
    private final PriorityQueue<Request> computing = new PriorityQueue<>(Comparator.comparingDouble(r -> r.doneAt));

    private double cpuPerCall;
    private double processCpu;
    private long cpuSettledAt;
    private long cpuEvent;
    private boolean cpuClocksBroken;
    private int ownBusyThreads;
    private int foreignBusyThreads;
    private long pausedUntil;

    private final Queue<Request> awaitingResource = new ArrayDeque<>();
    private int resourceSize = Integer.MAX_VALUE;
    private int resourceInUse;

    /** The limit, every 25 ms of the last run. */
    final List<Integer> limits = new ArrayList<>();

    SimulatedServer(PoolSettings.Builder options, int cores) {
        this.cores = cores;
        FakeClocks clocks = new FakeClocks() {
            @Override
            public long processCpuNanos() {
                if (cpuClocksBroken) {
                    throw new UnsupportedOperationException();
                }
                settleCpu();
                return (long) processCpu / 10_000_000 * 10_000_000;
            }
        };
        clocks.setAvailableCores(cores);
        this.test = new TestPool(options, clocks);
        this.cpuSettledAt = now();
        this.pausedUntil = now();
    }

    DefaultSlotPool pool() {
        return test.pool;
    }

    Method method(Priority priority) {
        return method(priority, null);
    }

    Method method(Priority priority, MethodLimit methodLimit) {
        Method method = new Method(priority, test.pool.workload(methodLimit));
        methods.add(method);
        return method;
    }

    /** Returns other traffic, with its own costs and figures, for a method that the pool already knows. */
    Method moreCallsTo(Method known) {
        Method method = new Method(known.priority, known.workload);
        methods.add(method);
        return method;
    }

    /** Keeps threads busy beside the calls: in this process, as a compiler's are, and in others. */
    void setBusyThreads(int own, int foreign) {
        settleCpu();
        ownBusyThreads = own;
        foreignBusyThreads = foreign;
        scheduleCpu();
    }

    /** Lets no call arrive or end for a while, as a garbage collection would. */
    void pause(long millis) {
        pausedUntil = now() + TimeUnit.MILLISECONDS.toNanos(millis);
    }

    private void afterAnyPause(Runnable event) {
        if (pausedUntil - now() > 0) {
            test.timer.after(pausedUntil - now(), event);
        } else {
            event.run();
        }
    }

    void breakCpuClocks() {
        cpuClocksBroken = true;
    }

    void setResourceSize(int size) {
        resourceSize = size;
    }

    /** Runs for a while, and leaves only that while in the figures. */
    void run(double seconds) {
        methods.forEach(Method::resetFigures);
        limits.clear();
        for (int step = 0; step < seconds * 40; step++) {
            test.passMillis(25);
            if (step % 40 == 39) {
                test.pools.tick();
            }
            limits.add(test.pool.limit());
        }
        methods.forEach(method -> method.seconds = seconds);
    }

    /** Returns the limit that this share of the last run was at or below. */
    int limitAt(double quantile) {
        return quantile(limits, quantile);
    }

    private static <T extends Comparable<T>> T quantile(List<T> values, double quantile) {
        return values.stream().sorted().toList().get((int) (quantile * (values.size() - 1)));
    }

    private long now() {
        return test.clocks.nanoTime();
    }

    private void settleCpu() {
        double elapsed = (double) (now() - cpuSettledAt);
        cpuPerCall += elapsed * cpuShare();
        processCpu += elapsed * cpuShare() * (computing.size() + ownBusyThreads);
        cpuSettledAt = now();
    }

    private double cpuShare() {
        return Math.min(1, (double) cores / Math.max(1, computing.size() + ownBusyThreads + foreignBusyThreads));
    }

    private void compute(Request request) {
        settleCpu();
        request.doneAt = cpuPerCall + (double) request.cpuNanos;
        computing.add(request);
        scheduleCpu();
    }

    private void scheduleCpu() {
        long event = ++cpuEvent;
        if (!computing.isEmpty()) {
            test.timer.after((long) Math.max(0, (computing.peek().doneAt - cpuPerCall) / cpuShare()), () -> {
                if (event == cpuEvent) {
                    settleCpu();
                    Request computed = computing.remove();
                    scheduleCpu();
                    computed.sleep();
                }
            });
        }
    }

    private void serveResource() {
        while (resourceInUse < resourceSize && !awaitingResource.isEmpty()) {
            Request request = awaitingResource.remove();
            resourceInUse++;
            test.timer.after(request.sleepNanos, () -> {
                resourceInUse--;
                serveResource();
                request.end();
            });
        }
    }

    /** One method: its cost, its traffic, and what became of its calls. */
    final class Method {
        private final Priority priority;
        private final Workload workload;
        private final List<Double> latencyMillis = new ArrayList<>();
        private double cpuMillis = 0.02;
        private double sleepMillis;
        private boolean exponential;
        private double logSigma;
        private boolean usesResource = true;
        private boolean cpuKnown = true;
        private boolean closedLoop;
        private boolean stopsAtDeadline;
        private long deadlineNanos = Ticket.NO_DEADLINE;
        private Supplier<CallerAccount> caller = () -> null;
        private long batchNanos;
        private long traffic;
        private int failed;
        private double seconds;

        private Method(Priority priority, Workload workload) {
            this.priority = priority;
            this.workload = workload;
        }

        @CanIgnoreReturnValue
        Method from(Supplier<CallerAccount> callerOfEach) {
            caller = callerOfEach;
            return this;
        }

        /** Lets calls arrive only so often, as from an event loop that is short of CPU. */
        @CanIgnoreReturnValue
        Method inBatches(long millis) {
            batchNanos = TimeUnit.MILLISECONDS.toNanos(millis);
            return this;
        }

        @CanIgnoreReturnValue
        Method cpu(double millis) {
            cpuMillis = millis;
            return this;
        }

        @CanIgnoreReturnValue
        Method sleep(double millis) {
            sleepMillis = millis;
            return this;
        }

        /** Draws each call's costs from an exponential distribution. */
        @CanIgnoreReturnValue
        Method exponential(boolean vary) {
            exponential = vary;
            return this;
        }

        /** Draws each call's costs from a log-normal distribution, whose median is the cost given. */
        @CanIgnoreReturnValue
        Method logNormal(double sigma) {
            logSigma = sigma;
            return this;
        }

        /** Sleeps on something other than the resource, which has room for all. */
        @CanIgnoreReturnValue
        Method sleepElsewhere(double millis) {
            usesResource = false;
            return sleep(millis);
        }

        @CanIgnoreReturnValue
        Method cpuKnown(boolean known) {
            cpuKnown = known;
            return this;
        }

        /** Gives up a sleep elsewhere when the deadline passes. */
        @CanIgnoreReturnValue
        Method stopsAtDeadline() {
            stopsAtDeadline = true;
            return this;
        }

        /** Starts clients that each send their next call when the last has ended. */
        @CanIgnoreReturnValue
        Method clients(int count) {
            closedLoop = true;
            burst(count);
            return this;
        }

        @CanIgnoreReturnValue
        Method deadline(long millis) {
            deadlineNanos = TimeUnit.MILLISECONDS.toNanos(millis);
            return this;
        }

        @CanIgnoreReturnValue
        Method perSecond(double rate) {
            traffic++;
            if (rate > 0) {
                scheduleArrival(traffic, rate);
            }
            return this;
        }

        void burst(int calls) {
            for (int i = 0; i < calls; i++) {
                Request request = new Request(this);
                Ticket.Outcome outcome = test.pool.arrive(request);
                if (outcome == Ticket.Outcome.GRANTED) {
                    request.onGranted();
                } else if (outcome == Ticket.Outcome.REFUSED) {
                    fail();
                }
            }
        }

        private void fail() {
            failed++;
            callAgain();
        }

        private void callAgain() {
            if (closedLoop) {
                test.timer.after(WAKE_UP_NANOS, () -> burst(1));
            }
        }

        double goodput() {
            return latencyMillis.size() / seconds;
        }

        double successShare() {
            return (double) latencyMillis.size() / (latencyMillis.size() + failed);
        }

        double latencyMillisAt(double quantile) {
            return quantile(latencyMillis, quantile);
        }

        private void scheduleArrival(long ofTraffic, double rate) {
            test.timer.after((long) (random.nextExponential() * 1e9 / rate), () -> {
                if (traffic == ofTraffic) {
                    afterAnyPause(this::arriveWithNextBatch);
                    scheduleArrival(ofTraffic, rate);
                }
            });
        }

        private void arriveWithNextBatch() {
            if (batchNanos == 0) {
                burst(1);
            } else {
                test.timer.after(batchNanos - Math.floorMod(now(), batchNanos), () -> burst(1));
            }
        }

        private long draw(double meanMillis) {
            if (logSigma > 0) {
                return (long) (meanMillis * 1e6 * Math.exp(logSigma * random.nextGaussian()));
            }
            return (long) (meanMillis * 1e6 * (exponential ? random.nextExponential() : random.nextDouble(0.9, 1.1)));
        }

        private void resetFigures() {
            latencyMillis.clear();
            failed = 0;
        }
    }

    private final class Request extends Ticket {
        final Method method;
        final long arrivedAt = now();
        final long cpuNanos;
        final long sleepNanos;
        double doneAt;

        Request(Method method) {
            super(method.workload, method.priority, method.caller.get(), 0, method.deadlineNanos);
            this.method = method;
            this.cpuNanos = method.draw(method.cpuMillis);
            this.sleepNanos = method.draw(method.sleepMillis);
        }

        @Override
        protected void onGranted() {
            test.timer.after(WAKE_UP_NANOS, () -> compute(this));
        }

        @Override
        protected void onRefused(RefusalReason reason) {
            method.fail();
        }

        void sleep() {
            if (sleepNanos == 0) {
                end();
            } else if (!method.usesResource) {
                long left = method.stopsAtDeadline ? method.deadlineNanos - (now() - arrivedAt) + 1 : sleepNanos;
                test.timer.after(Math.max(0, Math.min(sleepNanos, left)), this::end);
            } else {
                awaitingResource.add(this);
                serveResource();
            }
        }

        void end() {
            afterAnyPause(this::answer);
        }

        private void answer() {
            long latency = now() - arrivedAt;
            if (latency <= method.deadlineNanos) {
                method.latencyMillis.add((double) latency / 1e6);
            } else {
                method.failed++;
            }
            finish(cpuClocksBroken || !method.cpuKnown ? -1 : cpuNanos);
            method.callAgain();
        }
    }
}
