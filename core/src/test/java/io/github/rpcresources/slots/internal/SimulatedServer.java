package io.github.rpcresources.slots.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.testing.FakeClocks;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * A server on fake time, with the real pool in front of it and Poisson arrivals from a seeded generator.
 *
 * <p>A call waits for a thread, and asks for a slot on that. Once granted it uses the CPU, and then sleeps, perhaps on a
 * resource of fixed size. Each method has its own random numbers, so two servers with one seed meet the same traffic.
 * Reading and refusing a call cost nothing here.
 */
final class SimulatedServer {
    private static final long WAKE_UP_NANOS = 300_000;

    private final SplittableRandom seeds;
    private final TestPool test;
    private final SimulatedCpu cpu;
    private final ThreadQueue threadQueue;
    private final SimulatedResource threads = new SimulatedResource(Integer.MAX_VALUE);
    private final SimulatedResource mainResource = new SimulatedResource(Integer.MAX_VALUE);
    private final List<Method> methods = new ArrayList<>();
    private boolean cpuClocksBroken;
    private long pausedUntil;

    /** The limit, every 25 ms of the last run. */
    final List<Integer> limits = new ArrayList<>();

    SimulatedServer(PoolSettings.Builder options, int cores) {
        this(options, cores, Long.getLong("simulation.seed", 1));
    }

    SimulatedServer(PoolSettings.Builder options, int cores, long seed) {
        FakeClocks clocks = new FakeClocks() {
            @Override
            public long processCpuNanos() {
                return cpuClocksBroken || cpu == null ? -1 : cpu.processNanos();
            }
        };
        clocks.setAvailableCores(cores);
        this.seeds = new SplittableRandom(seed);
        this.test = new TestPool(options, clocks);
        this.cpu = new SimulatedCpu(cores, test.timer, clocks::nanoTime);
        this.threadQueue = test.pool.threadQueue();
        this.pausedUntil = now();
    }

    FakeClocks clocks() {
        return test.clocks;
    }

    DefaultSlotPool pool() {
        return test.pool;
    }

    Method method(Priority priority) {
        return method(priority, null);
    }

    Method method(Priority priority, MethodLimit methodLimit) {
        Method method = new Method(priority, test.pool.workload("m" + methods.size(), methodLimit));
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
        cpu.setBusyThreads(own, foreign);
    }

    /** Tells the pool that it has this many cores, whatever it really has. */
    void stateCores(int cores) {
        test.clocks.setAvailableCores(cores);
    }

    void setExecutorSize(int size) {
        threads.resize(size);
    }

    /** Does something once this much more time has passed. */
    void after(double seconds, Runnable event) {
        test.timer.after((long) (seconds * 1e9), event);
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
        mainResource.resize(size);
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

    /** One method: its cost, its traffic, and what became of its calls. */
    final class Method {
        private final Priority priority;
        private final Workload workload;
        private final SplittableRandom arrivals = seeds.split();
        private final SplittableRandom costs = seeds.split();
        private final List<Double> latencyMillis = new ArrayList<>();
        private double cpuMillis = 0.02;
        private double sleepMillis;
        private boolean exponential;
        private double logSigma;
        private double jitter = 0.1;
        private double hangingShare;
        private int retries;
        private SimulatedResource resource = mainResource;
        private boolean cpuKnown = true;
        private boolean stopsAtDeadline;
        private long deadlineNanos = Ticket.NO_DEADLINE;
        private Supplier<CallerAccount> caller = () -> null;
        private long batchNanos;
        private long traffic;
        private int failed;
        private int refused;
        private int inTime;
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
            return on(null).sleep(millis);
        }

        @CanIgnoreReturnValue
        Method on(SimulatedResource another) {
            resource = another;
            return this;
        }

        /** Draws each call's costs evenly from within this share of the cost given. */
        @CanIgnoreReturnValue
        Method giveOrTake(double share) {
            jitter = share;
            return this;
        }

        /** Lets this share of the calls wait for something that never comes, or until they stop at their deadlines. */
        @CanIgnoreReturnValue
        Method hanging(double share) {
            hangingShare = share;
            return this;
        }

        /** Sends a call that is refused again, after some tens of milliseconds. */
        @CanIgnoreReturnValue
        Method retries(int times) {
            retries = times;
            return this;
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
            for (int i = 0; i < count; i++) {
                new Call(this, true).send();
            }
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
                new Call(this, false).send();
            }
        }

        /** Returns the calls that met their deadlines, and took at most the max wait longer than their own work. */
        int servedInTime() {
            return inTime;
        }

        /** Returns the calls that met their deadlines. */
        int answered() {
            return latencyMillis.size();
        }

        int ended() {
            return latencyMillis.size() + failed;
        }

        /** Returns the refusals, be they of calls that were then sent again. */
        int refusals() {
            return refused;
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
            test.timer.after((long) (arrivals.nextExponential() * 1e9 / rate), () -> {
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
                return (long) (meanMillis * 1e6 * Math.exp(logSigma * costs.nextGaussian()));
            }
            return (long) (meanMillis
                    * 1e6
                    * (exponential ? costs.nextExponential() : costs.nextDouble(1 - jitter, 1 + jitter)));
        }

        private void resetFigures() {
            latencyMillis.clear();
            failed = 0;
            refused = 0;
            inTime = 0;
        }
    }

    /** A call as its client sees it. That gives up at the deadline, whatever the server goes on to do. */
    private final class Call {
        final Method method;
        final boolean closedLoop;
        final long sentAt = now();
        final long deadlineNanos;
        final long cpuNanos;
        final long sleepNanos;
        final boolean hangs;
        int retriesLeft;
        boolean over;

        Call(Method method, boolean closedLoop) {
            this.method = method;
            this.closedLoop = closedLoop;
            this.deadlineNanos = method.deadlineNanos;
            this.cpuNanos = method.draw(method.cpuMillis);
            this.sleepNanos = method.draw(method.sleepMillis);
            this.hangs = method.costs.nextDouble() < method.hangingShare;
            this.retriesLeft = method.retries;
            if (deadlineNanos != Ticket.NO_DEADLINE && (closedLoop || hangs)) {
                test.timer.after(deadlineNanos + 1, () -> end(false));
            }
        }

        long nanosLeft() {
            return deadlineNanos == Ticket.NO_DEADLINE ? deadlineNanos : deadlineNanos - (now() - sentAt);
        }

        void send() {
            long arrivedAt = now();
            threads.acquire(() -> new Attempt(this).ask(now() - arrivedAt));
        }

        void refuse() {
            method.refused++;
            if (retriesLeft-- > 0 && nanosLeft() > 0) {
                test.timer.after(method.costs.nextLong(50_000_000), this::send);
            } else {
                end(false);
            }
        }

        void end(boolean answered) {
            if (over) {
                return;
            }
            over = true;
            long latency = now() - sentAt;
            if (answered && latency <= deadlineNanos) {
                method.latencyMillis.add((double) latency / 1e6);
                method.inTime +=
                        latency - cpuNanos - sleepNanos <= test.pool.settings().maxWaitNanos() ? 1 : 0;
            } else {
                method.failed++;
            }
            if (closedLoop) {
                test.timer.after(answered ? WAKE_UP_NANOS : 10 * WAKE_UP_NANOS, () -> method.clients(1));
            }
        }
    }

    /** A call as the server sees it. It has a thread from when it asks, except while it waits for a slot. */
    private final class Attempt extends Ticket {
        private final Call call;

        Attempt(Call call) {
            super(call.method.workload, call.method.priority, call.method.caller.get(), 0, call.nanosLeft());
            this.call = call;
        }

        void ask(long waitedNanos) {
            cameAfter(new ThreadWait(0, waitedNanos, threadQueue));
            Outcome outcome = test.pool.arrive(this);
            if (outcome == Outcome.GRANTED) {
                work();
                return;
            }
            threads.release();
            if (outcome == Outcome.REFUSED) {
                call.refuse();
            }
        }

        @Override
        protected void onGranted() {
            test.timer.after(
                    0,
                    () -> threads.acquire(() -> {
                        resumed();
                        work();
                    }));
        }

        @Override
        protected void onRefused(RefusalReason reason) {
            call.refuse();
        }

        private void work() {
            test.timer.after(WAKE_UP_NANOS, () -> cpu.compute(call.cpuNanos, this::sleep));
        }

        private void sleep() {
            SimulatedResource resource = call.method.resource;
            long nanos = call.hangs ? TimeUnit.HOURS.toNanos(1) : call.sleepNanos;
            if (nanos == 0) {
                end();
            } else if (resource == null || call.hangs) {
                boolean stops = call.method.stopsAtDeadline && call.nanosLeft() < nanos;
                test.timer.after(stops ? Math.max(0, call.nanosLeft() + 1) : nanos, this::end);
            } else {
                resource.acquire(() -> test.timer.after(nanos, () -> {
                    resource.release();
                    end();
                }));
            }
        }

        private void end() {
            afterAnyPause(() -> {
                finish(cpuClocksBroken || !call.method.cpuKnown ? -1 : call.cpuNanos);
                threads.release();
                call.end(true);
            });
        }
    }
}
