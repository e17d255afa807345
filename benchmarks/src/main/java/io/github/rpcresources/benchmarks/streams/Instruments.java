package io.github.rpcresources.benchmarks.streams;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.spi.Spi;
import io.micrometer.core.instrument.Counter;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/** Reads an end's counts in its own process, and checks that the end is what its setup says. */
final class Instruments {
    private Instruments() {}

    /** The side is {@code server} or {@code client}, as in the names of the app's meters. */
    static Supplier<Counts> of(Setup setup, ApplicationContext app, String side) {
        if (!setup.hasActuator()) {
            Figures.check(
                    !ClassUtils.isPresent("io.github.rpcresources.RpcResources", null)
                            && !ClassUtils.isPresent("io.micrometer.core.instrument.MeterRegistry", null)
                            && app.getBeanNamesForType(ObservationRegistry.class).length == 0,
                    "An app with neither starter nor Actuator has part of them");
            return () -> Counts.NONE;
        }
        RpcResources bean = app.getBean(RpcResources.class);
        Supplier<Counts> ours =
                of(setup, Spi.of(bean).configuration().settings().enabled() ? bean : null);
        return () -> new Counts(count(app, "grpc." + side + ".sent"), count(app, "grpc." + side + ".received"), 0, 0, 0)
                .plus(ours.get());
    }

    static Supplier<Counts> of(Setup setup, @Nullable RpcResources resources) {
        Figures.check(setup.measures() == (resources != null), "The starter is not as in " + setup);
        if (resources == null) {
            return () -> Counts.NONE;
        }
        return () -> {
            BatchingSnapshot batching = resources.snapshot().batching();
            Figures.check(
                    batching.state().equals(setup.batches() ? "active" : "off"),
                    "Batching is " + batching.state() + " in " + setup);
            return batching.methods().stream()
                    .map(method -> new Counts(0, 0, method.messages(), method.batches(), method.readAheadMessages()))
                    .reduce(Counts.NONE, Counts::plus);
        };
    }

    /** Returns the engine of a bare end, or null if it is stock. */
    static @Nullable RpcResources bare(Setup setup) {
        return setup.measures()
                ? RpcResources.builder()
                        .batching(batching -> batching.enabled(setup.batches()))
                        .build()
                : null;
    }

    private static long count(ApplicationContext app, String meter) {
        return (long) app.getBean(PrometheusMeterRegistry.class).find(meter).counters().stream()
                .mapToDouble(Counter::count)
                .sum();
    }
}
