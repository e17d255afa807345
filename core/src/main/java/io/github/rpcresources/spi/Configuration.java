package io.github.rpcresources.spi;

import io.github.rpcresources.spi.settings.Settings;
import java.util.function.Consumer;

/** The settings in force, and the way to change them. {@link Settings#KEYS} lists what there is to set. */
public interface Configuration {
    /** Returns the settings in force, with one volatile read. */
    Settings settings();

    /**
     * Puts other settings in force, all of them or none. What has begun goes on: a call keeps its plan, a waiter its
     * place, a stream its batching and a task its priority. Waiters for whom there is now room are told so on this
     * thread.
     *
     * @throws IllegalArgumentException if a change takes a restart
     * @throws IllegalStateException if the resources are closed
     */
    void change(Settings wanted);

    /** Gives the watcher the new settings after each change, on the thread that made it. It must not throw. */
    void watch(Consumer<Settings> watcher);
}
