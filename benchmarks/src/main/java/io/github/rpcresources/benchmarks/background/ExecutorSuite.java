package io.github.rpcresources.benchmarks.background;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.Suite;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.executor.GroupOptions;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.executor.Tasks;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The executor beside a plain {@code ThreadPoolExecutor}.
 *
 * <p>CPU is taken from the tasks' own clocks over 4 s, and allocation over 30 s. {@link BesideRpcs} has a server in
 * another process, whose client shares the cores, so its tail latencies are noisy.
 *
 * <p>The filter is matched against {@code limits}, {@code speed}, {@code groups}, {@code memory} and {@code RPCs}.
 */
public final class ExecutorSuite implements Suite {
    private static final int MB = 1 << 20;
    private static final int CPU_SECONDS = 4;
    private static final int MANY_GROUPS = 1000;
    private static final int BACKLOG = 100_000;

    /** Between two check-ins the tasks can allocate what the limit allows in 0.3 s, so a short window would swing. */
    private static final int ALLOCATION_SECONDS = 30;

    @SuppressWarnings("UnusedVariable") // Written so that the allocation is not optimised away.
    private static volatile byte @Nullable [] sink;

    @Override
    public void run(Predicate<String> wanted) throws Exception {
        if (wanted.test("limits")) {
            limits();
        }
        if (wanted.test("speed")) {
            speed();
        }
        if (wanted.test("groups")) {
            groups();
        }
        if (wanted.test("memory")) {
            Figures.header("50 tasks of 40 MB in a 256 MB heap", "Plain pool", "Ours");
            Figures.row("Finished", hoard("plain"), hoard("ours"));
        }
        if (wanted.test("RPCs")) {
            new BesideRpcs().run();
        }
    }

    private static RpcResources withGroup(int threads, Consumer<GroupOptions> settings) {
        return RpcResources.builder()
                .executor(executor -> executor.threads(threads).group("work", settings))
                .build();
    }

    private static void limits() throws InterruptedException {
        Figures.header("Limit", "Tasks", "Used", "Off by, %");
        ExecutorService plain = Executors.newFixedThreadPool(8);
        try (Load load = Load.longTasks(plain, 8, Load.spinning(20_000))) {
            Figures.row("None: the plain pool", 8, load.perSecond(2) / 1e9, "");
        }
        plain.shutdown();
        for (double cores : new double[] {0.1, 0.25, 0.5, 1}) {
            Consumer<GroupOptions> limit = group -> group.cpuLimit(CpuLimit.cores(cores));
            for (int tasks : new int[] {1, 8}) {
                against(
                        cores + " cores",
                        tasks + " long",
                        cores,
                        1e9,
                        CPU_SECONDS,
                        limit,
                        group -> Load.longTasks(group, tasks, Load.spinning(20_000)));
            }
            against(
                    cores + " cores",
                    "8 of 5 ms, no checkpoint",
                    cores,
                    1e9,
                    CPU_SECONDS,
                    limit,
                    group -> Load.shortTasks(group, 8, Load.spinning(5_000_000)));
        }
        against(
                "200 MB/s",
                "8 long",
                200,
                MB,
                ALLOCATION_SECONDS,
                group -> group.allocationPerSecond(200L * MB),
                group -> Load.longTasks(group, 8, () -> {
                    sink = new byte[16 * 1024];
                    return 16 * 1024;
                }));
    }

    private static void against(
            String title,
            String tasks,
            double limit,
            double unit,
            int seconds,
            Consumer<GroupOptions> settings,
            Function<Executor, Load> start)
            throws InterruptedException {
        try (RpcResources resources = withGroup(8, settings);
                Load load = start.apply(resources.executor().group("work"))) {
            Thread.sleep(500);
            double used = load.perSecond(seconds) / unit;
            Figures.row(title, tasks, used, (used / limit - 1) * 100);
        }
    }

    private static void speed() throws Exception {
        int threads = Runtime.getRuntime().availableProcessors();
        ExecutorService plain = Executors.newFixedThreadPool(threads);
        try (RpcResources resources = withGroup(threads, group -> group.cpuLimit(CpuLimit.cores(1000)))) {
            TaskGroup group = resources.executor().group("work");
            Map<String, Callable<Double>> pools = new LinkedHashMap<>();
            pools.put("plain", () -> tasksPerSecond(plain));
            pools.put("ours", () -> tasksPerSecond(group));
            Figures.interleavedMedians(8, pools);
            List<Double> rates =
                    List.copyOf(Figures.interleavedMedians(9, pools).values());
            Figures.header("Speed", "Plain pool", "Ours", "Ours / plain");
            Figures.row("10 us tasks a second", rates.get(0), rates.get(1), Figures.times(rates.get(1) / rates.get(0)));
            Map<String, Callable<Double>> checkpoints = Map.of(
                    "ours",
                    () -> group.submit(ExecutorSuite::nanosPerCheckpoint).get());
            Figures.row(
                    "checkpoint() with nothing due, ns",
                    "",
                    requireNonNull(Figures.interleavedMedians(9, checkpoints).get("ours")),
                    "");
        } finally {
            plain.shutdown();
        }
    }

    private static double tasksPerSecond(Executor pool) throws InterruptedException {
        int bursts = 8;
        int tasks = 5_000;
        long start = System.nanoTime();
        for (int burst = 0; burst < bursts; burst++) {
            CountDownLatch done = new CountDownLatch(tasks);
            Runnable task = () -> {
                Cpu.spin(10_000);
                done.countDown();
            };
            IntStream.range(0, tasks).forEach(i -> pool.execute(task));
            done.await();
        }
        return bursts * tasks / ((System.nanoTime() - start) / 1e9);
    }

    private static void groups() throws Exception {
        try (RpcResources one = withGroups(1);
                RpcResources many = withGroups(MANY_GROUPS)) {
            Map<String, Callable<Double>> executors = new LinkedHashMap<>();
            executors.put("one", () -> secondsForBacklog(one, 1));
            executors.put("many", () -> secondsForBacklog(many, MANY_GROUPS));
            Figures.interleavedMedians(5, executors);
            List<Double> seconds =
                    List.copyOf(Figures.interleavedMedians(9, executors).values());
            Figures.header("Groups", "In 1, s", "In 1,000, s", "Ratio", "Target");
            Figures.row(
                    "100,000 empty tasks, all queued at once",
                    seconds.get(0),
                    seconds.get(1),
                    Figures.times(seconds.get(1) / seconds.get(0)),
                    "At most 3x");
        }
    }

    private static RpcResources withGroups(int count) {
        return RpcResources.builder()
                .executor(executor -> {
                    executor.threads(2).queueCapacity(BACKLOG);
                    IntStream.range(0, count).forEach(i -> executor.group("group" + i, group -> {}));
                })
                .build();
    }

    /** The workers are held until all tasks are queued, so that every group has some whenever one is chosen. */
    private static double secondsForBacklog(RpcResources resources, int groupCount) throws InterruptedException {
        List<TaskGroup> groups = IntStream.range(0, groupCount)
                .mapToObj(i -> resources.executor().group("group" + i))
                .toList();
        CountDownLatch queued = new CountDownLatch(1);
        CountDownLatch done = new CountDownLatch(BACKLOG);
        Runnable task = () -> {
            Uninterruptibles.awaitUninterruptibly(queued);
            done.countDown();
        };
        long start = System.nanoTime();
        IntStream.range(0, BACKLOG).forEach(i -> groups.get(i % groupCount).execute(task));
        queued.countDown();
        done.await();
        return (System.nanoTime() - start) / 1e9;
    }

    private static double nanosPerCheckpoint() {
        int count = 5_000_000;
        long start = Cpu.threadNanos();
        for (int i = 0; i < count; i++) {
            Tasks.checkpoint();
        }
        return (double) (Cpu.threadNanos() - start) / count;
    }

    private static String hoard(String pool) throws IOException {
        try (Child child = new Child(Hoarder.class, List.of("-Xmx256m"))) {
            return child.ask(pool);
        }
    }
}
