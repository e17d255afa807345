package io.github.rpcresources.cpu.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.compat.internal.EventLoopFrames;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.util.internal.BoundedRegistry;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The event-loop threads that carry calls: what they use outside callbacks, and each method's estimated share of it.
 */
public final class EventLoopAccounting {
    private static final int MAX_THREADS = 1024;

    private final SlidingWindows windows;
    private final TotalsAccount total = new TotalsAccount("transport");
    private final BoundedRegistry<Loop> loops = new BoundedRegistry<>(MAX_THREADS, this::newLoop);
    private final TrafficCounters clientLoad = new TrafficCounters();
    private final Queue<TrafficCounters> loads = new ConcurrentLinkedQueue<>(List.of(clientLoad));

    @GuardedBy("this")
    private long sharedNanos;

    EventLoopAccounting(SlidingWindows windows) {
        this.windows = windows;
    }

    /** Returns the load of outgoing calls, whose share goes to no served method. */
    public TrafficCounters clientLoad() {
        return clientLoad;
    }

    public BoundedRegistry<Loop> loops() {
        return loops;
    }

    public long cpuNanos() {
        return total.cpuNanos();
    }

    void shareOutTo(TrafficCounters traffic) {
        loads.add(traffic);
    }

    /** Adopts the calling thread if it is an event loop. The in-process transport runs on the app's own threads. */
    void adoptIfEventLoop(PlatformAccountStack accountStack) {
        if (EventLoopFrames.areOnThisStack()) {
            accountStack.billBackgroundTo(total);
            loops.get(Names.clean(accountStack.thread.getName())).add(accountStack);
        }
    }

    /** Divides the CPU used since the last time among those who caused load since then. */
    synchronized void shareOut() {
        long unshared = total.cpuNanos() - sharedNanos;
        if (unshared == 0) {
            return;
        }
        List<TrafficCounters> all = List.copyOf(loads);
        long load = all.stream().mapToLong(TrafficCounters::takeNewLoad).sum();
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
        private final SlidingWindows windows;
        private final Map<Thread, Rate> threads = new ConcurrentHashMap<>();

        private Loop(String name, SlidingWindows windows) {
            this.name = name;
            this.windows = windows;
        }

        private void add(PlatformAccountStack accountStack) {
            if (isAlive() && threads.size() >= MAX_THREADS) {
                return;
            }
            threads.put(accountStack.thread, windows.rate(accountStack::cpuNanos));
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
