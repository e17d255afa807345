package io.github.rpcresources.benchmarks.streams;

import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.github.rpcresources.benchmarks.harness.SpringApp.Dependencies;
import java.io.IOException;
import java.util.Map;

/** How one end of a stream is configured: as a Spring Boot app, or as bare grpc-java. */
public record Setup(boolean spring, Starter starter, Threads threads) {

    /** How much of rpc-resources an end has. */
    public enum Starter {
        /** Neither it nor Actuator is on the class path. */
        ABSENT,
        /** Switched off, which leaves the stock stack. */
        OFF,
        /** Its defaults, which only measure. */
        MEASURING,
        /** Its defaults, CPU accounting included, and batching. */
        BATCHING,
        /** Its defaults, with an adaptive limit and paced streams. For a Spring app. */
        PACED,
        /** The same, and batching. */
        PACED_AND_BATCHING,
        /** Its defaults, and backpressure with the limit that 64 MB of direct memory gives. For a Spring app. */
        HOLDING,
        /** The same, and batching. */
        HOLDING_AND_BATCHING
    }

    /** Where an app's callbacks run. Bare ends have only the default. */
    public enum Threads {
        DEFAULT,
        DIRECT,
        POOL_OF_FOUR
    }

    public static Setup bare(Starter starter) {
        return new Setup(false, starter, Threads.DEFAULT);
    }

    static Setup spring(Starter starter) {
        return spring(starter, Threads.DEFAULT);
    }

    static Setup spring(Starter starter, Threads threads) {
        return new Setup(true, starter, threads);
    }

    /** Starts a process whose arguments {@link #parse} reads. */
    Child launch(Class<?> main) throws IOException {
        String[] arguments = {String.valueOf(spring), starter.name(), threads.name()};
        Dependencies dependencies = starter == Starter.ABSENT ? Dependencies.NO_STARTER_OR_ACTUATOR : Dependencies.ALL;
        return spring ? SpringApp.launch(main, dependencies, arguments) : new Child(main, arguments);
    }

    static Setup parse(String[] arguments) {
        return new Setup(
                Boolean.parseBoolean(arguments[0]), Starter.valueOf(arguments[1]), Threads.valueOf(arguments[2]));
    }

    Map<String, Object> properties() {
        return switch (starter) {
            case ABSENT, MEASURING -> Map.of();
            case OFF -> Map.of("rpc-resources.enabled", false);
            case BATCHING -> Map.of("rpc-resources.batching.enabled", true);
            case HOLDING, HOLDING_AND_BATCHING ->
                Map.of(
                        "rpc-resources.streams.backpressure",
                        true,
                        "rpc-resources.streams.memory-limit",
                        "16MB",
                        "rpc-resources.batching.enabled",
                        batches());
            case PACED, PACED_AND_BATCHING ->
                Map.of(
                        "rpc-resources.slots.limit",
                        "adaptive",
                        "rpc-resources.slots.pace-streams",
                        true,
                        "rpc-resources.batching.enabled",
                        batches());
        };
    }

    boolean hasActuator() {
        return spring && starter != Starter.ABSENT;
    }

    boolean batches() {
        return starter == Starter.BATCHING
                || starter == Starter.PACED_AND_BATCHING
                || starter == Starter.HOLDING_AND_BATCHING;
    }

    boolean measures() {
        return starter != Starter.ABSENT && starter != Starter.OFF;
    }
}
