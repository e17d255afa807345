package io.github.rpcresources.benchmarks.measuring;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.Figures;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** The memory and the sampler's CPU of a busy ledger. Each figure is taken in a process of its own. */
public final class Footprint {
    private static final int METHODS = 500;
    private static final int THREADS = 200;
    private static final int IDLE_THREADS = 500;

    private final RpcResources resources = RpcResources.builder().build();
    private volatile boolean stopped;

    private Footprint() {}

    /**
     * Answers {@code heap} and {@code churn} in bytes, and {@code idle} and {@code busy} with the sampler's share of a
     * core.
     */
    public static void main(String[] arguments) {
        Child.answer(words -> {
            long emptyHeap = Cpu.liveHeapBytes();
            Footprint footprint = new Footprint();
            return switch (words.get(0)) {
                case "idle" -> footprint.samplerCoresBesideIdleThreads();
                case "busy" ->
                    footprint.whileBusy(
                            () -> samplerCores(Duration.ofSeconds(65)) + " " + (Cpu.liveHeapBytes() - emptyHeap));
                case "churn" -> footprint.growthAfterChurn();
                default -> throw new IllegalArgumentException(words.get(0));
            };
        });
    }

    private static double samplerCores(Duration time) throws InterruptedException {
        Thread sampler = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().contains("sampler"))
                .findFirst()
                .orElseThrow();
        Thread.sleep(1000);
        long cpu = Cpu.threadNanos(sampler);
        long start = System.nanoTime();
        Thread.sleep(time.toMillis());
        return (double) (Cpu.threadNanos(sampler) - cpu) / (System.nanoTime() - start);
    }

    private double samplerCoresBesideIdleThreads() throws InterruptedException {
        BusyMethods method = new BusyMethods(resources, 1);
        Runnable callOnce = () -> {
            method.callAny();
            while (!stopped) {
                LockSupport.park();
            }
        };
        Stream.generate(() -> new Thread(callOnce)).limit(IDLE_THREADS).forEach(Thread::start);
        return samplerCores(Duration.ofSeconds(30));
    }

    private String whileBusy(Callable<String> measure) throws Exception {
        BusyMethods methods = new BusyMethods(resources, METHODS);
        Runnable caller = () -> {
            while (!stopped) {
                methods.callAny();
            }
        };
        Stream.generate(() -> new Thread(caller)).limit(THREADS).forEach(Thread::start);
        try {
            return measure.call();
        } finally {
            stopped = true;
        }
    }

    private long growthAfterChurn() throws InterruptedException {
        BusyMethods method = new BusyMethods(resources, 1);
        long before = heapAfterThreads(method, 20_000);
        long after = heapAfterThreads(method, 1_000_000);
        Figures.check(method.calls() == 1_020_000, "Calls were lost");
        return after - before;
    }

    private long heapAfterThreads(BusyMethods method, int count) throws InterruptedException {
        for (int started = 0; started < count; started += 100) {
            List<Thread> threads = Stream.generate(() -> new Thread(null, method::callAny, "brief", 64 * 1024))
                    .limit(100)
                    .toList();
            threads.forEach(Thread::start);
            for (Thread thread : threads) {
                thread.join();
            }
        }
        Thread.sleep(500);
        return Cpu.liveHeapBytes();
    }
}
