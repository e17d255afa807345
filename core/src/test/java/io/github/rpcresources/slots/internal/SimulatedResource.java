package io.github.rpcresources.slots.internal;

import java.util.ArrayDeque;
import java.util.Queue;

/** Something of which there are only so many, such as connections or threads. It serves in order of arrival. */
final class SimulatedResource {
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private int size;
    private int inUse;
    private boolean serving;

    SimulatedResource(int size) {
        this.size = size;
    }

    void resize(int next) {
        size = next;
        serve();
    }

    /** The user must {@link #release} it. */
    void acquire(Runnable user) {
        waiting.add(user);
        serve();
    }

    void release() {
        inUse--;
        serve();
    }

    private void serve() {
        if (!serving) {
            serving = true;
            while (inUse < size && !waiting.isEmpty()) {
                inUse++;
                waiting.remove().run();
            }
            serving = false;
        }
    }
}
