package io.github.rpcresources.autoconfigure.endpoint;

import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.spi.Propagated;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.Wiring;
import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.OperationRule;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.StarterKeys;
import io.github.rpcresources.streams.StreamsSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Says what is measured and which features are on. A control that is set but has nothing to act on is left out. */
final class WiringSummary {
    private final Spi spi;
    private final Wiring.Transports transports;
    private final Settings settings;
    private final BatchingSnapshot batching;
    private final boolean backpressure;

    WiringSummary(Spi spi) {
        this.spi = spi;
        this.transports = spi.wiring().transports();
        this.settings = spi.configuration().settings();
        this.batching = (BatchingSnapshot) spi.figures().section("batching").orElseThrow();
        this.backpressure = ((StreamsSnapshot) spi.figures().section("streams").orElseThrow()).backpressure();
    }

    String text() {
        List<String> features = features();
        return "rpc-resources is measuring " + measured() + "."
                + (isOn(StarterKeys.CPU_ENABLED) ? "" : " CPU is not measured.")
                + (features.isEmpty()
                        ? " It changes no traffic."
                        : " Switched on: " + String.join(", ", features) + ".")
                + whyCallsAreUnbatched();
    }

    private boolean asksToBatchCalls() {
        return !batching.calls().state().equals("off");
    }

    /** An app with no server has nothing to tell yet, since its channels may be made at any time. */
    private String whyCallsAreUnbatched() {
        String reason = batching.calls().reason();
        return reason != null && asksToBatchCalls() && transports.servesGrpc() ? " But " + reason + "." : "";
    }

    private String measured() {
        if (!transports.servesGrpc()) {
            return (transports.billsHttp() ? "HTTP routes" : "the process") + ", and has wired no gRPC server";
        }
        long methods = transports.grpcMethods();
        List<String> stacks = transports.grpcStacks();
        return (methods == 0 ? "gRPC calls" : count(methods, "gRPC method")) + " on "
                + (stacks.isEmpty() ? "the app's own server" : String.join(" and ", stacks))
                + (transports.billsHttp() ? ", and HTTP routes" : "");
    }

    private List<String> features() {
        List<String> features = new ArrayList<>(controls());
        for (Propagated what : Propagated.values()) {
            if (spi.wiring().propagates(what)) {
                features.add(what.word() + " propagation");
            }
        }
        if (isOn(StarterKeys.LOAD_REPORTS)) {
            features.add("load reports");
        }
        if (backpressure) {
            features.add("backpressure");
        }
        if (asksToBatchCalls()) {
            features.add("call batching");
        }
        if (batching.state().equals("active")) {
            features.add("stream batching");
        }
        int groups = settings.groupNames().size();
        if (groups > 0) {
            features.add(count(groups, "task group"));
        }
        return features;
    }

    /** Returns the features that hold calls back or stop them, which are those that a dry run only counts. */
    private List<String> controls() {
        String limit = settings.general().get(StarterKeys.SLOT_LIMIT);
        boolean poolLimit = settings.limitsSlots() && (transports.servesGrpc() || transports.admitsHttp());
        boolean methodLimits = transports.servesGrpc() && settings.methods().hasLimit();
        List<String> controls = new ArrayList<>();
        if (poolLimit) {
            controls.add(limit.equals("adaptive") ? "adaptive slot limit" : "slot limit " + limit);
        }
        if (methodLimits) {
            controls.add("method limits");
        }
        if (transports.admitsHttp() && (poolLimit || transports.limitsRoutes())) {
            controls.add("HTTP admission");
        }
        if (isOn(StarterKeys.FAIR_SHARE) && (poolLimit || methodLimits || transports.limitsRoutes())) {
            controls.add("fair shares");
        }
        if (settings.capsCallers()) {
            controls.add("callers' caps");
        }
        if (isOn(StarterKeys.PACE_STREAMS) && transports.servesGrpc() && (poolLimit || methodLimits)) {
            controls.add("paced streams");
        }
        if (anyMethod(rule -> rule.timeout() != null || (rule.maxCpu() != null && isOn(StarterKeys.CPU_ENABLED)))) {
            controls.add("budgets");
        }
        return isOn(StarterKeys.ENFORCE) || controls.isEmpty()
                ? controls
                : List.of("a dry run (" + String.join(", ", controls) + ")");
    }

    private boolean anyMethod(Predicate<OperationRule<?>> test) {
        return transports.servesGrpc() && settings.methods().all().stream().anyMatch(test);
    }

    private boolean isOn(Key<Boolean> key) {
        return settings.general().get(key);
    }

    private static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
