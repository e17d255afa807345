package io.github.rpcresources.executor.internal;

import io.github.rpcresources.util.internal.DaemonThreads;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** The threads. One is idle if it has no task, so there is no second list to keep in step. */
final class Workers {
    private final Object lock;
    private final Supplier<Worker> factory;
    private final DaemonThreads threads = new DaemonThreads("worker");
    private final List<Worker> all = new ArrayList<>();

    Workers(Object lock, Supplier<Worker> factory) {
        this.lock = lock;
        this.factory = factory;
    }

    /** Returns the oldest idle worker, so that surplus ones time out, or a new one. Throws if no thread can start. */
    Worker idleOrNew() {
        assert Thread.holdsLock(lock);
        for (int i = 0; i < all.size(); i++) {
            if (all.get(i).assigned == null) {
                return all.get(i);
            }
        }
        Worker worker = threads.adopt(factory.get());
        worker.start();
        all.add(worker); // If this fails, the worker is given nothing and times out.
        return worker;
    }

    void retire(Worker worker) {
        assert Thread.holdsLock(lock);
        all.remove(worker);
    }

    List<Worker> all() {
        assert Thread.holdsLock(lock);
        return all;
    }
}
