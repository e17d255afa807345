package io.github.rpcresources.util.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.spi.WarnOnce;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Things kept by name, up to a cap. Names past the cap share one entry called {@code other}.
 *
 * <p>Looking up a known name, or any name once the cap is reached, takes no lock.
 */
public final class BoundedRegistry<T> {
    public static final String OTHER = "other";

    @GuardedBy("this")
    private int cap;

    private final Function<String, T> factory;
    private final Map<String, T> byName = new ConcurrentHashMap<>();
    private final List<Consumer<? super T>> watchers = new CopyOnWriteArrayList<>();
    private final WarnOnce watcherFailed = new WarnOnce("io.github.rpcresources");
    private volatile @Nullable T overflow;

    public BoundedRegistry(int cap, Function<String, T> factory) {
        this.cap = cap;
        this.factory = factory;
    }

    public T get(String name) {
        return get(name, factory);
    }

    /** Like {@link #get(String)}, for a caller that knows more about a new entry than its name. */
    public T get(String name, Function<String, T> maker) {
        T known = byName.getOrDefault(name, overflow);
        return known != null ? known : add(name, maker, false);
    }

    /**
     * Like {@link #get(String, Function)}, for a name that comes from the app itself, and so does not count towards the
     * cap.
     */
    public T declare(String name, Function<String, T> maker) {
        return add(name, maker, true);
    }

    public Optional<T> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    public Collection<T> all() {
        return Collections.unmodifiableCollection(byName.values());
    }

    /** Shows every entry to the watcher exactly once: those there now, and each later one as it is made. */
    public void watch(Consumer<? super T> watcher) {
        List<T> present;
        synchronized (this) {
            watchers.add(watcher);
            present = List.copyOf(byName.values());
        }
        present.forEach(watcher);
    }

    private T add(String name, Function<String, T> maker, boolean declared) {
        T made;
        List<Consumer<? super T>> toTell;
        synchronized (this) {
            boolean isNew = !byName.containsKey(name);
            cap += declared && isNew ? 1 : 0;
            boolean full = !declared && isNew && byName.size() >= cap;
            String key = full ? OTHER : name;
            T known = byName.get(key);
            made = known != null ? known : (full ? factory : maker).apply(key);
            byName.put(key, made);
            if (full) {
                overflow = made;
            }
            toTell = known != null ? List.of() : List.copyOf(watchers);
        }
        for (Consumer<? super T> watcher : toTell) {
            try {
                watcher.accept(made);
            } catch (RuntimeException e) {
                watcherFailed.warn("A new series could not be exported", e);
            }
        }
        return made;
    }
}
