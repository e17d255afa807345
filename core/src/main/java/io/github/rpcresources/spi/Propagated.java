package io.github.rpcresources.spi;

import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.spi.settings.Key;
import java.util.Locale;

/** What outgoing calls can carry on to the next service. */
public enum Propagated {
    PRIORITY(PoolSettings.PROPAGATE_PRIORITY),
    CALLER(PoolSettings.PROPAGATE_CALLER);

    @SuppressWarnings("ImmutableEnumChecker") // A key never changes.
    private final Key<String> header;

    Propagated(Key<String> header) {
        this.header = header;
    }

    /** Returns the key that names its header. */
    public Key<String> header() {
        return header;
    }

    /** Returns what it is called in a sentence. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
