package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.metrics.internal.Rate;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** The CPU that threads which are billed to nobody used just before they answered a method's calls. */
public final class StrayWork {
    private final SlidingWindows windows;
    private final Map<MethodAccount, OfMethod> byMethod = new ConcurrentHashMap<>();

    /** One method's, for advice. */
    public static final class OfMethod {
        private final MethodAccount method;
        private final LongAdder cpuNanos = new LongAdder();
        private final Rate cores;
        private volatile String lastThread = "";

        private OfMethod(MethodAccount method, SlidingWindows windows) {
            this.method = method;
            this.cores = windows.rate(cpuNanos::sum);
        }

        public MethodAccount method() {
            return method;
        }

        public long lastMinuteNanos() {
            return cores.growth();
        }

        /** Returns the pool of the thread that answered last. */
        public String pool() {
            return JavaThreads.poolOf(lastThread);
        }
    }

    StrayWork(SlidingWindows windows) {
        this.windows = windows;
    }

    void note(MethodAccount method, Thread thread, long cpuNanos) {
        OfMethod work = byMethod.computeIfAbsent(method, key -> new OfMethod(key, windows));
        work.lastThread = thread.getName();
        work.cpuNanos.add(cpuNanos);
    }

    public Collection<OfMethod> all() {
        return byMethod.values();
    }
}
