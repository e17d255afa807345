package io.github.rpcresources.slots.internal;

import io.github.rpcresources.slots.internal.Scenario.Kind;
import io.github.rpcresources.slots.internal.Scenario.Tally;
import io.github.rpcresources.slots.internal.Scenario.Traffic;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;

/** What the adaptive limit promises, as checks of a {@link Scenario} against the same on a server with no limit. */
enum Invariant {
    /** It serves as many calls in time as stock, less 2%: in total, and of each method that shares nothing. */
    NO_WORSE_THAN_STOCK(0.005),

    /** It refuses nothing where stock serves every call in time. */
    STABLE_QUEUE_IS_NOT_SHED(0.001),

    /** It serves 99% of critical calls that share the bottleneck, and would use a tenth of it. */
    CRITICAL_CALLS_ARE_SERVED(0.03),

    /** Some seconds after any event, it refuses nothing that it had no need to refuse before. */
    UNLEARNS(0.008);

    /** Two runs differ by a few calls at their ends, whatever the limit does. */
    private static final int NOISE_CALLS = 3;

    /** The share of scenarios in which it may fail, for the reasons that the {@code limit} package's comment gives. */
    final double knownShare;

    Invariant(double knownShare) {
        this.knownShare = knownShare;
    }

    record Breach(Invariant invariant, String figures, Scenario scenario) {}

    static List<Breach> breachesIn(Scenario scenario) {
        List<Tally> stock = scenario.run(PoolSettings.builder(), List.of());
        List<Tally> ours = scenario.run(PoolSettings.builder().adaptiveLimit(), List.of());
        List<Breach> found = new ArrayList<>();
        if (isFewer(sum(ours, Tally::inTime), sum(stock, Tally::inTime))) {
            found.add(NO_WORSE_THAN_STOCK.by(scenario, sum(ours, Tally::inTime) + " of " + sum(stock, Tally::inTime)));
        }
        for (int i = 0; i < scenario.traffic().size() && found.isEmpty(); i++) {
            if (scenario.sharesNothing(i)
                    && isFewer(ours.get(i).inTime(), stock.get(i).inTime())) {
                found.add(NO_WORSE_THAN_STOCK.by(
                        scenario, ours.get(i).inTime() + " of " + stock.get(i).inTime() + " for method " + i));
            }
        }
        boolean stockServesAll = sum(stock, Tally::inTime) == sum(stock, Tally::ended)
                && sum(stock, Tally::ended) > 0.9 * sum(ours, Tally::ended);
        if (stockServesAll && sum(ours, Tally::refusals) > 0 && !scenario.leaksThreads()) {
            found.add(STABLE_QUEUE_IS_NOT_SHED.by(scenario, sum(ours, Tally::refusals) + " refusals"));
        }
        if (sum(ours, Tally::lastRefusals) > 0 && !scenario.leaksThreads() && isHealthyBetweenEvents(scenario)) {
            found.add(UNLEARNS.by(scenario, sum(ours, Tally::lastRefusals) + " refusals at the end"));
        }
        if (!scenario.hangsOnThreads() && scenario.event().kind() != Kind.PAUSE) {
            PoolSettings.Builder options =
                    PoolSettings.builder().adaptiveLimit().fairShare(scenario.seed() % 2 == 0);
            Tally critical = scenario.run(options, List.of(criticalCallsFor(scenario)))
                    .get(scenario.traffic().size());
            if (critical.answered() < 0.99 * critical.ended()) {
                found.add(CRITICAL_CALLS_ARE_SERVED.by(scenario, critical.answered() + " of " + critical.ended()));
            }
        }
        return found;
    }

    private Breach by(Scenario scenario, String figures) {
        return new Breach(this, figures, scenario);
    }

    private static int sum(List<Tally> methods, ToIntFunction<Tally> figure) {
        return methods.stream().mapToInt(figure).sum();
    }

    private static boolean isFewer(int ours, int stock) {
        return ours + NOISE_CALLS < 0.98 * stock;
    }

    private static boolean isHealthyBetweenEvents(Scenario scenario) {
        List<Tally> stock = scenario.withoutEvent().run(PoolSettings.builder(), List.of());
        return sum(stock, Tally::inTime) == sum(stock, Tally::ended);
    }

    /** They are like the first method's calls. A call that runs is never stopped, so they allow for some to end first. */
    static Traffic criticalCallsFor(Scenario scenario) {
        Traffic first = scenario.traffic().get(0);
        long deadline = (long) Math.max(250, 20 * scenario.longestMillis());
        return new Traffic(
                first.place(),
                first.millis(),
                Scenario.Jitter.SLIGHT,
                deadline,
                Math.min(
                        200,
                        scenario.capacityOf(first)
                                / Math.max(10, 3 * scenario.event().slowdown())),
                0,
                0,
                false);
    }
}
