package io.github.rpcresources.cpu.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.metrics.internal.Names;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.Series;
import io.github.rpcresources.metrics.internal.Windows;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The event-loop threads that carry calls: what they use outside callbacks, and each method's estimated share of it.
 */
public final class Transport {
    private static final int MAX_THREADS = 1024;

    private final Windows windows;
    private final Tally total = new Tally("transport");
    private final Series<Loop> loops = new Series<>(MAX_THREADS, this::newLoop);
    private final Traffic clientLoad = new Traffic();
    private final Queue<Traffic> loads = new ConcurrentLinkedQueue<>(List.of(clientLoad));

    @GuardedBy("this")
    private long sharedNanos;

    Transport(Windows windows) {
        this.windows = windows;
    }

    /** Returns the load of outgoing calls, whose share goes to no served method. */
    public Traffic clientLoad() {
        return clientLoad;
    }

    public Series<Loop> loops() {
        return loops;
    }

    public long cpuNanos() {
        return total.cpuNanos();
    }

    void shareOutTo(Traffic traffic) {
        loads.add(traffic);
    }

    /** Adopts the calling thread if it is an event loop. The in-process transport runs on the app's own threads. */
    void adoptIfEventLoop(PlatformMeter meter) {
        boolean isEventLoop = StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(
                        frame -> frame.getClassName().contains("netty.util.concurrent.SingleThreadEventExecutor")));
        if (isEventLoop) {
            meter.billBackgroundTo(total);
            loops.get(Names.clean(meter.thread.getName())).add(meter);
        }
    }

    /** Divides the CPU used since the last time among those who caused load since then. */
    synchronized void shareOut() {
        long unshared = total.cpuNanos() - sharedNanos;
        if (unshared == 0) {
            return;
        }
        List<Traffic> all = List.copyOf(loads);
        long load = all.stream().mapToLong(Traffic::takeNewLoad).sum();
        sharedNanos += unshared;
        if (load > 0) {
            all.forEach(each -> each.chargeNewLoad((double) unshared / load));
        }
    }

    List<CpuSnapshot.TransportThread> snapshot() {
        return loops.all().stream()
                .filter(Loop::isAlive)
                .map(loop -> new CpuSnapshot.TransportThread(loop.name(), loop.utilization()))
                .sorted(Comparator.comparing(CpuSnapshot.TransportThread::name))
                .toList();
    }

    private Loop newLoop(String name) {
        return new Loop(name, windows);
    }

    /** The event-loop threads of one name: nearly always one thread. */
    public static final class Loop {
        private final String name;
        private final Windows windows;
        private final Map<Thread, Rate> threads = new ConcurrentHashMap<>();

        private Loop(String name, Windows windows) {
            this.name = name;
            this.windows = windows;
        }

        private void add(PlatformMeter meter) {
            if (isAlive() && threads.size() >= MAX_THREADS) {
                return;
            }
            threads.put(meter.thread, windows.rate(meter::cpuNanos));
        }

        private boolean isAlive() {
            threads.keySet().removeIf(thread -> !thread.isAlive());
            return !threads.isEmpty();
        }

        public String name() {
            return name;
        }

        /** Returns the busiest thread's share of one core over the last minute, callbacks that ran on it included. */
        public double utilization() {
            return Math.min(
                    1,
                    threads.values().stream().mapToDouble(Rate::perNano).max().orElse(0));
        }
    }
}
