package io.github.rpcresources.internal;

import io.github.rpcresources.spi.Configuration;
import io.github.rpcresources.spi.settings.Settings;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Holds an engine's settings. Changes are made one at a time, watchers hear of each in order, and readers never wait. */
final class SettingsInForce implements Configuration {
    private final List<Consumer<Settings>> watchers = new CopyOnWriteArrayList<>();
    private final BooleanSupplier closed;
    private volatile Settings settings;

    SettingsInForce(Settings settings, BooleanSupplier closed) {
        this.settings = settings;
        this.closed = closed;
    }

    @Override
    public Settings settings() {
        return settings;
    }

    @Override
    public synchronized void change(Settings wanted) {
        if (closed.getAsBoolean()) {
            throw new IllegalStateException("The settings cannot change, since RpcResources is closed");
        }
        settings.checkCanBecome(wanted);
        settings = wanted;
        watchers.forEach(watcher -> watcher.accept(wanted));
    }

    @Override
    public void watch(Consumer<Settings> watcher) {
        watchers.add(watcher);
    }
}
