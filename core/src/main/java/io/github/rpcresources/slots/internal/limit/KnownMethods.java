package io.github.rpcresources.slots.internal.limit;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The methods whose recent calls had some trait. A window knows only calls that have ended, and at a flood's onset those
 * end ever later as more are let in. Guarded by the {@link AdaptiveLimit}.
 */
final class KnownMethods {
    private final Predicate<MethodTimes> trait;
    private final Set<MethodTimes> methods = new HashSet<>();

    KnownMethods(Predicate<MethodTimes> trait) {
        this.trait = trait;
    }

    void review(MethodTimes method) {
        if (trait.test(method)) {
            methods.add(method);
        }
    }

    /** Returns the slots that these methods hold now. */
    int running() {
        methods.removeIf(trait.negate());
        return methods.stream().mapToInt(MethodTimes::running).sum();
    }

    void addTo(Suspects suspects) {
        for (MethodTimes method : methods) {
            if (trait.test(method) && method.running() > 0) {
                suspects.sort(method, true);
            }
        }
    }
}
