package io.github.rpcresources.call.internal;

import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.MethodLimit;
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
    NamedLimits changeTo(Map<String, Integer> slotsByName, DefaultSlotPool pool) {
        Map<String, MethodLimit> next = new HashMap<>();
        byName.forEach((name, limit) -> {
            Integer slots = slotsByName.get(name);
            if (slots == null) {
                limit.lift();
            } else {
                limit.resize(slots);
                next.put(name, limit);
            }
        });
        slotsByName.forEach((name, slots) -> next.computeIfAbsent(name, unused -> pool.methodLimit(slots)));
        return new NamedLimits(Map.copyOf(next));
    }

    @Nullable
    MethodLimit get(String name) {
        return byName.get(name);
    }
}
