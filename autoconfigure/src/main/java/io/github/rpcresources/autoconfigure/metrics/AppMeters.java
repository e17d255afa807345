package io.github.rpcresources.autoconfigure.metrics;

import io.github.rpcresources.metrics.Counter;
import io.github.rpcresources.metrics.internal.AppMetrics;
import io.micrometer.core.instrument.Tags;

/** The app's own counters and histograms. Their names go in a tag, so they cannot clash with any meter. */
final class AppMeters {
    private AppMeters() {}

    static void bind(AppMetrics metrics, Meters meters) {
        metrics.counters()
                .watch(counter -> meters.of(counter, Tags.of("name", counter.name()))
                        .count("app.events", "One of the app's own counters", Counter::total));
        metrics.histograms()
                .watch(named -> meters.of(named, Tags.of("name", named.name()))
                        .histogram(
                                "app.values", "One of the app's own histograms", BucketLayout.ANY, named.histogram()));
    }
}
