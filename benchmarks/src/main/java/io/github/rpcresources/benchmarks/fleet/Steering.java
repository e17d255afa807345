package io.github.rpcresources.benchmarks.fleet;

import io.github.rpcresources.benchmarks.fleet.Balancer.Policy;
import io.github.rpcresources.benchmarks.harness.Figures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoublePredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How well stock clients steer by the replicas' load reports. */
final class Steering {
    private static final long FAST_MILLIS = 40;
    private static final double FAST_CAPACITY = ReplicaService.CONNECTIONS * 1000.0 / FAST_MILLIS;

    /** Three quarters of what two fast replicas and one of a quarter of their speed can serve. */
    private static final double RATE = 0.75 * 2.25 * FAST_CAPACITY;

    private static final List<String> LIMITS = List.of("8", "adaptive", "unlimited");

    private static final List<Policy> ROUND_ROBIN_AND_WEIGHTED =
            List.of(Policy.ROUND_ROBIN, Policy.WEIGHTED, Policy.WEIGHTED_AT_ONCE);

    private Steering() {}

    static void run(Predicate<String> wanted) throws IOException {
        if (Stream.of("weak", "equal", "slows").anyMatch(wanted)) {
            try (var fleet = start()) {
                if (wanted.test("weak")) {
                    compare(fleet, "Capacities of 4:4:1 at 75%", LIMITS, List.of(Policy.values()), 4, RATE);
                }
                if (wanted.test("equal")) {
                    compare(
                            fleet,
                            "Equal replicas at 90%",
                            List.of("8", "unlimited"),
                            ROUND_ROBIN_AND_WEIGHTED,
                            1,
                            0.9 * 3 * FAST_CAPACITY);
                }
                if (wanted.test("slows")) {
                    slowAndRecover(fleet, Policy.WEIGHTED);
                    slowAndRecover(fleet, Policy.WEIGHTED_AT_ONCE);
                }
            }
        }
        if (wanted.test("virtual steering") && Runtime.version().feature() >= 21) {
            try (var fleet = start(Fleet.VIRTUAL_THREADS)) {
                compare(
                        fleet,
                        "4:4:1 on virtual threads",
                        List.of("8", "unlimited"),
                        List.of(Policy.WEIGHTED),
                        4,
                        RATE);
            }
        }
        if (wanted.test("cold")) {
            coldJoins();
        }
    }

    private static Fleet start(String... properties) throws IOException {
        var fleet = new Fleet(3, properties);
        fleet.warmUp(ReplicaService.QUERY);
        return fleet;
    }

    private static void compare(
            Fleet fleet, String title, List<String> limits, List<Policy> policies, int slowness, double rate)
            throws IOException {
        Figures.header(title + ", from 5 s to 20 s", "`slots.limit`", "Lost", "p99, ms", "Third's share");
        fleet.askAll("service-millis", FAST_MILLIS);
        fleet.get(2).ask("service-millis", slowness * FAST_MILLIS);
        List<Integer> ports = fleet.ports();
        for (String limit : limits) {
            fleet.askAll("set", "slots.limit", limit);
            for (Policy policy : policies) {
                try (var balancer = new Balancer(policy, ports)) {
                    var log = new CallLog(balancer.channel, ReplicaService.QUERY, rate, null);
                    log.runUntil(20);
                    log.close();
                    CallLog.Stretch settled = log.between(5, 20);
                    Figures.row(
                            policy.title(),
                            limit,
                            percent(settled.lost()),
                            settled.millisAt(0.99),
                            percent(settled.shareOf(call -> call.port() == ports.get(2))));
                    log.runUntil(log.seconds() + 2);
                }
            }
        }
    }

    /** A share has followed once it is within 5 points of its due of 11% or 33%, or beyond that. */
    private static void slowAndRecover(Fleet fleet, Policy policy) throws IOException {
        Figures.header(
                "A replica slows fourfold, under " + policy.title() + ": `slots.limit`",
                "Followed after, s",
                "Back after, s",
                "Lost",
                "Its share in each second");
        List<Integer> ports = fleet.ports();
        for (String limit : LIMITS) {
            fleet.askAll("service-millis", FAST_MILLIS);
            fleet.askAll("set", "slots.limit", limit);
            try (var balancer = new Balancer(policy, ports)) {
                var log = new CallLog(balancer.channel, ReplicaService.QUERY, RATE, null);
                log.runUntil(8);
                fleet.get(2).ask("service-millis", 4 * FAST_MILLIS);
                log.runUntil(22);
                fleet.get(2).ask("service-millis", FAST_MILLIS);
                log.runUntil(32);
                log.close();
                double[] shares = IntStream.range(0, 32)
                        .mapToDouble(
                                second -> log.between(second, second + 1).shareOf(call -> call.port() == ports.get(2)))
                        .toArray();
                Figures.row(
                        limit,
                        secondsUntil(shares, 8, 22, share -> share < 1 / 9.0 + 0.05),
                        secondsUntil(shares, 22, 32, share -> share > 1 / 3.0 - 0.05),
                        percent(log.between(8, 32).lost()),
                        DoubleStream.of(shares)
                                .skip(7)
                                .mapToObj(share -> String.valueOf(Math.round(100 * share)))
                                .collect(Collectors.joining(" ")));
            }
        }
    }

    /** Returns the seconds after which every second's share passes the test. */
    private static int secondsUntil(double[] shares, int from, int until, DoublePredicate followed) {
        return IntStream.range(from, until)
                        .filter(second -> !followed.test(shares[second]))
                        .max()
                        .orElse(from - 1)
                + 1
                - from;
    }

    private static void coldJoins() throws IOException {
        Figures.header("A cold replica joins two", "p99 of its first 20 s, ms", "Lost", "Its share", "p99 of each run");
        try (var warm = new Fleet(2)) {
            warm.warmUp(ReplicaService.RENDER);
            Map<Policy, List<CallLog.Stretch>> runs = new EnumMap<>(Policy.class);
            for (int round = 0; round < 5; round++) {
                for (Policy policy : ROUND_ROBIN_AND_WEIGHTED) {
                    runs.computeIfAbsent(policy, first -> new ArrayList<>()).add(join(warm, policy));
                }
            }
            List<Integer> warmPorts = warm.ports();
            runs.forEach((policy, each) -> Figures.row(
                    policy.title(),
                    medianOf(each, CallLog.Stretch::p99OfAll),
                    percent(medianOf(each, CallLog.Stretch::lost)),
                    percent(medianOf(each, run -> run.shareOf(call -> !warmPorts.contains(call.port())))),
                    each.stream().map(run -> Figures.format(run.p99OfAll())).collect(Collectors.joining(", "))));
        }
    }

    private static CallLog.Stretch join(Fleet warm, Policy policy) throws IOException {
        try (var cold = new Fleet(1)) {
            int port = cold.ports().get(0);
            try (var balancer = new Balancer(policy, warm.ports())) {
                var log = new CallLog(balancer.channel, ReplicaService.RENDER, 300, null);
                log.runUntil(4);
                balancer.add(port);
                log.runUntil(24);
                log.close();
                return log.between(4, 24);
            }
        }
    }

    private static double medianOf(List<CallLog.Stretch> runs, Function<CallLog.Stretch, Double> figure) {
        return Figures.median(runs.stream().map(figure).toList());
    }

    private static String percent(double share) {
        return Figures.format(100 * share) + "%";
    }
}
