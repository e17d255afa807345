package io.github.rpcresources.slots.internal.limit;

import java.util.ArrayList;
import java.util.List;

/**
 * The methods that take part in the present congestion. The limit is theirs: the slots of all others come on top of it.
 * Guarded by the {@link AdaptiveLimit}.
 */
final class Suspects {
    enum Part {
        UNKNOWN,
        SUSPECT,
        /** Its latest calls showed no sign of taking part. */
        BYSTANDER
    }

    private final List<MethodTimes> suspects = new ArrayList<>();
    private final List<MethodTimes> bystanders = new ArrayList<>();

    static boolean include(MethodTimes method) {
        return method.part == Part.SUSPECT;
    }

    /** A suspect stays one until {@link #clear}, since the limit itself may be why its calls are fast again. */
    void sort(MethodTimes method, boolean takesPart) {
        if (takesPart && method.part != Part.SUSPECT) {
            suspects.add(method);
            method.part = Part.SUSPECT;
        } else if (method.part == Part.UNKNOWN) {
            bystanders.add(method);
            method.part = Part.BYSTANDER;
        }
    }

    /** Returns the slots that suspects hold now. */
    int running() {
        int running = 0;
        for (MethodTimes method : suspects) {
            running += method.running();
        }
        return running;
    }

    void clear() {
        suspects.forEach(method -> method.part = Part.UNKNOWN);
        bystanders.forEach(method -> method.part = Part.UNKNOWN);
        suspects.clear();
        bystanders.clear();
    }
}
