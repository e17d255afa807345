package io.github.rpcresources.call.internal;

import static java.util.Objects.requireNonNullElseGet;

import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.MethodLimit;
import io.github.rpcresources.spi.settings.SlotLimit;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The caps that entries under {@code methods} or {@code routes} put on their calls, each by the name of its match. A change of
 * settings makes another of these, in which a name that stays keeps its cap and the slots that are held under it.
 */
record NamedLimits(Map<String, MethodLimit> byName) {
    static final NamedLimits NONE = new NamedLimits(Map.of());

    /** Returns the caps for other settings. Those that have gone are lifted. The pool must then serve its waiters. */
    NamedLimits changeTo(Map<String, SlotLimit> wanted, DefaultSlotPool pool) {
        byName.forEach((name, limit) -> {
            if (!wanted.containsKey(name)) {
                limit.lift();
            }
        });
        Map<String, MethodLimit> next = new HashMap<>();
        wanted.forEach((name, given) -> {
            MethodLimit limit = requireNonNullElseGet(byName.get(name), () -> pool.methodLimit(given.slots()));
            limit.setKey(given.key());
            limit.resize(given.slots());
            next.put(name, limit);
        });
        return new NamedLimits(Map.copyOf(next));
    }

    @Nullable
    MethodLimit get(String name) {
        return byName.get(name);
    }
}
