package io.github.rpcresources.autoconfigure.observation;

import io.github.rpcresources.autoconfigure.compat.MicrometerInternals;
import io.micrometer.common.KeyValue;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Tag;
import io.micrometer.observation.Observation;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Counts one call's messages in one direction, into the counter that Micrometer's own handler would look up for each.
 *
 * <p>It looks the counter up again only when the answer may differ: the observation's name or tags have changed, a
 * counter was removed, or a filter was added. A look-up is immutable, so threads that race here at worst repeat it.
 */
final class MessageCounter implements Runnable {
    private final WatchedRegistry registry;
    private final Observation.Context context;
    private final Observation.Event event;
    private final Map<String, KeyValue> liveTags;
    private @Nullable Lookup last;

    MessageCounter(WatchedRegistry registry, Observation.Context context, Observation.Event event) {
        this.registry = registry;
        this.context = context;
        this.event = event;
        this.liveTags = MicrometerInternals.tagsOf(context);
    }

    @Override
    public void run() {
        Lookup lookup = last;
        if (lookup == null || !lookup.isCurrent()) {
            lookup = new Lookup();
            last = lookup;
        }
        lookup.counter.increment();
    }

    /** A counter, and what was read before it was found. */
    private final class Lookup {
        private final long removals = registry.removals();
        private final Object filters = MicrometerInternals.filtersOf(registry.meters());
        private final String name = context.getName();
        private final KeyValue[] tags = liveTags.values().toArray(KeyValue[]::new);
        private final String[] keys = Arrays.stream(tags).map(KeyValue::getKey).toArray(String[]::new);
        private final Counter counter = Counter.builder(name + "." + event.getName())
                .tags(Arrays.stream(tags)
                        .map(tag -> Tag.of(tag.getKey(), tag.getValue()))
                        .toList())
                .register(registry.meters());

        @SuppressWarnings("ReferenceEquality") // An equal name or tag that is another object only costs a look-up.
        boolean isCurrent() {
            if (removals != registry.removals()
                    || filters != MicrometerInternals.filtersOf(registry.meters())
                    || name != context.getName()
                    || keys.length != liveTags.size()) {
                return false;
            }
            for (int i = 0; i < keys.length; i++) {
                if (liveTags.get(keys[i]) != tags[i]) {
                    return false;
                }
            }
            return true;
        }
    }
}
