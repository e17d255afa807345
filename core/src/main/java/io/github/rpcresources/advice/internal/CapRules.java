package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.policy.internal.CallerRule;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.Series;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Names the callers that are at their caps, and says when a fleet's store of caps does not answer. */
public final class CapRules {
    private static final int MAX_FINDINGS = 10;

    private CapRules() {}

    public static List<Advice> advise(Facts facts, Optional<Throwable> storeTrouble) {
        Series minute = facts.series().lastMinute();
        Stream<Advice> callers = CallerRule.allOf(facts.settings()).stream()
                .map(CallerRule::name)
                .flatMap(caller -> atCap(caller, minute).or(() -> inDryRun(caller, facts, minute)).stream())
                .limit(MAX_FINDINGS);
        return Stream.concat(storeTrouble.map(CapRules::aboutStore).stream(), callers)
                .toList();
    }

    private static Optional<Advice> atCap(String caller, Series minute) {
        List<String> effects = new ArrayList<>();
        note(effects, minute.get(CoreTotals.OVER_CPU_LIMIT, caller), "calls were refused for its cpu-limit");
        note(
                effects,
                minute.get(CoreTotals.OVER_CALLS_PER_SECOND, caller),
                "calls were refused for its calls-per-second");
        note(effects, minute.get(CoreTotals.HELD_BY_CAP, caller), "messages of its streams had to wait");
        return effects.isEmpty()
                ? Optional.empty()
                : Optional.of(new Advice(
                        "caller " + caller,
                        "It has been at its cap. In the last minute " + String.join(", and ", effects) + ".",
                        "Nothing is wrong if that is its plan. Otherwise raise its cap under rpc-resources.callers.",
                        Map.of()));
    }

    private static void note(List<String> effects, long count, String what) {
        if (count > 0) {
            effects.add(count + " " + what);
        }
    }

    private static Optional<Advice> inDryRun(String caller, Facts facts, Series minute) {
        long past = minute.get(CoreTotals.PAST_CAP_IN_DRY_RUN, caller);
        return past == 0 || PoolSettings.of(facts.settings()).enforce()
                ? Optional.empty()
                : Optional.of(new Advice(
                        "caller " + caller,
                        "In the last minute about " + past
                                + " of its calls and messages were past its cap, which this dry run only counts.",
                        "Set rpc-resources.slots.enforce to true to refuse such calls, and to make such messages wait.",
                        Map.of("slots.enforce", "true")));
    }

    /** An exception's message may have the store's address or password, so that is left to the log. */
    private static Advice aboutStore(Throwable cause) {
        return new Advice(
                "rpc-resources.callers",
                "The store of callers' caps is failing or slow ("
                        + cause.getClass().getSimpleName() + "), so this instance keeps to its last share of each cap.",
                "Look at the store behind the Bucket4j ProxyManager. The log has the cause. No call waits for it.",
                Map.of());
    }
}
