package io.github.rpcresources.executor.internal;

import io.github.rpcresources.cpu.internal.Origin;
import io.github.rpcresources.executor.ExecutorOptions;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.FakeLoad;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Drives a {@link SchedulingPolicy} on fake time, as the dispatcher would. Each running task has a core to itself. */
final class SimulatedExecutor {
    static final Duration FOREVER = Duration.ofDays(1);
    private static final long STEP_NANOS = 250_000;
    private static final long CHECK_IN_NANOS = 1_000_000;

    private final Settings.Builder collected = Settings.builder();
    final ExecutorOptions options = new ExecutorSettings.Options(collected).threads(1);
    final FakeLoad load = new FakeLoad();
    final FakeHeap heap = new FakeHeap();
    final FakeClocks clocks = new FakeClocks() {
        @Override
        public long processCpuNanos() {
            return processCpuNanos;
        }
    };

    /** The jobs in the order in which they started. */
    final List<Job> started = new ArrayList<>();

    /** What the rest of the process uses. */
    double otherCores;

    private final List<Task> running = new ArrayList<>();
    private SchedulingPolicy policy;
    private long processCpuNanos;
    private long elapsedNanos;
    private long alarmNanos = Long.MAX_VALUE;
    private boolean changed;

    SchedulingPolicy policy() {
        if (policy == null) {
            policy = new SchedulingPolicy(
                    ExecutorSettings.of(collected.build()), clocks, new SlidingWindows(clocks::nanoTime), load, heap);
        }
        return policy;
    }

    GroupState group(String name) {
        return policy().groups.stream()
                .filter(group -> group.name.equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** Describes a job of the given length, which never checks in unless it is told to. */
    Job job(String group, Duration length) {
        return new Job(group(group), length.toNanos());
    }

    /** Lets time pass. The policy is asked only after a change or when it has asked to be. */
    void run(Duration time) {
        synchronized (policy().lock) {
            runLocked(time);
        }
    }

    private void runLocked(Duration time) {
        for (long end = elapsedNanos + time.toNanos(); elapsedNanos < end; ) {
            if (changed || elapsedNanos >= alarmNanos) {
                dispatch();
            }
            clocks.pass(Duration.ofNanos(STEP_NANOS));
            elapsedNanos += STEP_NANOS;
            processCpuNanos += (long) (otherCores * (double) STEP_NANOS);
            List.copyOf(running).forEach(this::advance);
        }
    }

    /** Lets time pass, and returns the cores that each kind of job used meanwhile. */
    double[] cores(Duration time, Job... jobs) {
        long[] before = Arrays.stream(jobs).mapToLong(job -> job.cpuNanos).toArray();
        run(time);
        return IntStream.range(0, jobs.length)
                .mapToDouble(i -> (double) (jobs[i].cpuNanos - before[i]) / (double) time.toNanos())
                .toArray();
    }

    private void dispatch() {
        long now = clocks.nanoTime();
        policy.review(now);
        for (Task task = policy.next(now); task != null; task = policy.next(now)) {
            policy.run(task, now);
            running.add(task);
            if (!task.begun) {
                task.begun = true;
                started.add(((Run) task.command).job);
            }
        }
        long delay = policy.reviewInNanos();
        alarmNanos = delay == Throttles.NEVER ? Long.MAX_VALUE : elapsedNanos + delay;
        changed = false;
    }

    private void advance(Task task) {
        Run run = (Run) task.command;
        Job job = run.job;
        long cpuNanos = job.blocks ? 0 : STEP_NANOS;
        job.cpuNanos += cpuNanos;
        processCpuNanos += cpuNanos;
        run.doneNanos += STEP_NANOS;
        run.turnNanos += STEP_NANOS;
        boolean done = run.doneNanos >= job.lengthNanos;
        if (!done && !(job.checksIn && run.turnNanos >= CHECK_IN_NANOS)) {
            return;
        }
        long now = clocks.nanoTime();
        policy.charge(task, job.blocks ? 0 : run.turnNanos, job.bytesPerNano * run.turnNanos, now);
        run.turnNanos = 0;
        running.remove(task);
        changed = true;
        if (!done) {
            policy.suspend(task, now);
            return;
        }
        policy.end(task, Task.Outcome.COMPLETED, now);
        if (job.repeats) {
            job.submit(1);
        }
        dispatch();
    }

    /** A kind of task. */
    final class Job {
        private final GroupState group;
        private final long lengthNanos;
        private Priority priority;
        private long reservedBytes;
        private long bytesPerNano;
        private boolean checksIn;
        private boolean blocks;
        private boolean repeats;
        private long cpuNanos;
        private Origin call;

        private Job(GroupState group, long lengthNanos) {
            this.group = group;
            this.lengthNanos = lengthNanos;
            this.priority = group.settings.priority();
        }

        Job at(Priority priority) {
            this.priority = priority;
            return this;
        }

        Job submittedBy(Origin call) {
            this.call = call;
            return this;
        }

        Job checkingIn() {
            checksIn = true;
            return this;
        }

        Job blocking() {
            blocks = true;
            return this;
        }

        Job reserving(long bytes) {
            reservedBytes = bytes;
            return this;
        }

        Job allocatingAByteANanosecond() {
            bytesPerNano = 1;
            return this;
        }

        /** Keeps this many tasks queued or running for ever. */
        Job supply(int tasks) {
            repeats = true;
            return submit(tasks);
        }

        Job submit(int tasks) {
            for (int i = 0; i < tasks; i++) {
                Run run = new Run(this);
                synchronized (policy.lock) {
                    policy.add(
                            new Task(
                                    group.runQueue(priority),
                                    reservedBytes,
                                    null,
                                    new TaskOrigin(priority, call),
                                    run,
                                    run),
                            clocks.nanoTime());
                }
            }
            changed = true;
            return this;
        }
    }

    private static final class Run implements Runnable {
        final Job job;
        long doneNanos;
        long turnNanos;

        Run(Job job) {
            this.job = job;
        }

        @Override
        public void run() {
            throw new AssertionError("the policy runs nothing");
        }
    }
}
