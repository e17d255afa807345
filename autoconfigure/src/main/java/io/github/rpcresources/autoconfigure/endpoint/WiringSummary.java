package io.github.rpcresources.autoconfigure.endpoint;

import io.github.rpcresources.autoconfigure.internal.PropertiesInForce;
import io.github.rpcresources.autoconfigure.internal.WiredTransports;
import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.spi.Figures;
import io.github.rpcresources.spi.settings.OperationRule;
import io.github.rpcresources.spi.settings.PoolSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Says what is measured and which features are on. A control that is set but has nothing to act on is left out. */
final class WiringSummary {
    private final Engine engine;
    private final Figures figures;
    private final WiredTransports transports;
    private final PropertiesInForce properties;

    WiringSummary(Engine engine, Figures figures, WiredTransports transports, PropertiesInForce properties) {
        this.engine = engine;
        this.figures = figures;
        this.transports = transports;
        this.properties = properties;
    }

    String text() {
        List<String> features = features();
        return "rpc-resources is measuring " + measured() + "."
                + (engine.ledger().isEnabled() ? "" : " CPU billing is off.")
                + (features.isEmpty()
                        ? " It changes no traffic."
                        : " Switched on: " + String.join(", ", features) + ".");
    }

    private String measured() {
        if (!transports.servesGrpc()) {
            return (transports.billsHttp() ? "HTTP routes" : "the process") + ", and has wired no gRPC server";
        }
        long methods = engine.wiring().servedMethods();
        List<String> stacks = transports.grpcStacks();
        return (methods == 0 ? "gRPC calls" : count(methods, "gRPC method")) + " on "
                + (stacks.isEmpty() ? "the app's own server" : String.join(" and ", stacks))
                + (transports.billsHttp() ? ", and HTTP routes" : "");
    }

    private List<String> features() {
        List<String> features = new ArrayList<>(controls());
        if (engine.wiring().propagatesPriority()) {
            features.add("priority propagation");
        }
        var batching = (BatchingSnapshot) figures.section("batching").orElseThrow();
        if (batching.state().equals("active")) {
            features.add("batching");
        }
        var executor = (ExecutorSnapshot) figures.section("executor").orElseThrow();
        int groups = executor.groups().size();
        if (groups > 0) {
            features.add(count(groups, "task group"));
        }
        return features;
    }

    /** Returns the features that hold calls back or stop them, which are those that a dry run only counts. */
    private List<String> controls() {
        PoolSettings slots = engine.settings().slots();
        boolean poolLimit = slots.limited() && (transports.servesGrpc() || transports.admitsHttp());
        boolean methodLimits =
                transports.servesGrpc() && engine.settings().methods().hasLimit();
        boolean routeLimits =
                transports.admitsHttp() && properties.get().routes().hasLimit();
        List<String> controls = new ArrayList<>();
        if (poolLimit) {
            controls.add(slots.adaptive() ? "adaptive slot limit" : "slot limit " + slots.fixedLimit());
        }
        if (methodLimits) {
            controls.add("method limits");
        }
        if (transports.admitsHttp() && (poolLimit || routeLimits)) {
            controls.add("HTTP admission");
        }
        if (slots.fairShare() && (poolLimit || methodLimits || routeLimits)) {
            controls.add("fair shares");
        }
        if (slots.paceStreams() && transports.servesGrpc() && (poolLimit || methodLimits)) {
            controls.add("paced streams");
        }
        if (anyMethod(rule -> rule.timeout() != null
                || (rule.maxCpu() != null && engine.ledger().isEnabled()))) {
            controls.add("budgets");
        }
        return slots.enforce() || controls.isEmpty()
                ? controls
                : List.of("a dry run (" + String.join(", ", controls) + ")");
    }

    private boolean anyMethod(Predicate<OperationRule<?>> test) {
        return transports.servesGrpc()
                && engine.settings().methods().all().stream().anyMatch(test);
    }

    private static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
