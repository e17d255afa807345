package io.github.rpcresources.cpu.internal;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** The CPU that threads which are billed to nobody used just before they answered a method's calls. */
public final class StrayWork {
    private final Map<OperationAccount, OfMethod> byMethod = new ConcurrentHashMap<>();

    /** One method's, for advice. */
    public static final class OfMethod {
        private final String name;
        private final LongAdder cpuNanos = new LongAdder();
        private volatile String lastThread = "";

        private OfMethod(OperationAccount method) {
            this.name = method.name();
        }

        public String name() {
            return name;
        }

        public long cpuNanos() {
            return cpuNanos.sum();
        }
    }

    StrayWork() {}

    void note(OperationAccount method, Thread thread, long cpuNanos) {
        OfMethod work = byMethod.computeIfAbsent(method, OfMethod::new);
        work.lastThread = thread.getName();
        work.cpuNanos.add(cpuNanos);
    }

    public Collection<OfMethod> all() {
        return byMethod.values();
    }

    /** Returns the pool of the thread that answered each method last. */
    public Map<String, String> poolByMethod() {
        Map<String, String> pools = new HashMap<>();
        all().forEach(work -> pools.put(work.name, JavaThreads.poolOf(work.lastThread)));
        return pools;
    }
}
