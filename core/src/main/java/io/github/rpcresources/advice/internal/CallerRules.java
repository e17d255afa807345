package io.github.rpcresources.advice.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.internal.CallerTotals.Sums;
import io.github.rpcresources.cpu.internal.RecentCallers;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.policy.internal.CallerRule;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.spi.Facts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Names the caller that overloads the server's pool, and says how to hold it back. */
public final class CallerRules {
    private record Cure(String suggestion, Map<String, String> settings) {}

    private CallerRules() {}

    /**
     * Returns a finding about the heavy caller, if there is one. It takes the place of the finding about the server's pool,
     * whose higher limit would mostly serve the flood.
     */
    public static Optional<Advice> blame(Facts facts, RecentCallers callers) {
        return callers.heavy().map(name -> {
            Sums own = requireNonNull(callers.named().get(name));
            boolean enforced = PoolSettings.of(facts.settings()).enforce();
            String finding = "It overloaded the server in the last minute: "
                    + Formats.percent(requireNonNull(callers.demandShare(own)))
                    + " of the work that found no slot free was this caller's."
                    + (enforced
                            ? " " + own.refusedASlot() + " of its calls were refused, and "
                                    + Math.max(0, callers.all().refusedASlot() - own.refusedASlot())
                                    + " of other callers'." + byWhichKey(facts)
                            : "");
            Cure cure = cure(facts, name, own);
            return new Advice(
                            "caller " + name,
                            finding,
                            cure.suggestion + " If its traffic is wanted, the server needs more capacity.",
                            cure.settings)
                    .at(enforced ? Advice.Level.URGENT : Advice.Level.WARNING);
        });
    }

    private static String byWhichKey(Facts facts) {
        return RefusingKey.foremostIn(facts.series().lastMinute())
                .map(most -> " The slot limit that refused most was rpc-resources." + most.key() + ".")
                .orElse("");
    }

    private static Cure cure(Facts facts, String name, Sums own) {
        PoolSettings pool = PoolSettings.of(facts.settings());
        if (!pool.fairShare()) {
            return new Cure(
                    "Set rpc-resources.slots.fair-share to true, so that the heaviest caller is held back first.",
                    Map.of("slots.fair-share", "true"));
        }
        if (!pool.enforce()) {
            return new Cure(
                    "Set rpc-resources.slots.enforce to true. Fair shares will then hold the heaviest caller back first.",
                    Map.of("slots.enforce", "true"));
        }
        String shares = "Fair shares hold it back first. ";
        List<CallerRule> rules = CallerRule.allOf(facts.settings());
        String entry = CallerRule.entryFor(name, rules);
        if (CallerRule.capping(name, rules) != null) {
            return new Cure(shares + "If this goes on, give it a lower cap under rpc-resources.callers.", Map.of());
        }
        if (entry == null) {
            return new Cure(shares + "A cap or a lower weight would hold it back further.", Map.of());
        }
        double seconds = facts.series().lastMinute().secondsForRate(CoreTotals.ARRIVALS);
        long served = Math.max(1, (long) Math.ceil((double) (own.calls() - own.rejected()) / seconds));
        Map<String, String> cap = new LinkedHashMap<>();
        cap.put(entry + ".match", name);
        cap.put(entry + ".calls-per-second", Long.toString(served));
        return new Cure(
                shares + "To keep its flood out of the queue, cap it at the " + served
                        + " calls a second that this instance has served it on average. Each message that it streams in counts as a call.",
                cap);
    }

    /** Says so if fair shares were needed, and had no names to go by. */
    public static List<Advice> noNames(Facts facts, RecentCallers callers) {
        if (!PoolSettings.of(facts.settings()).fairShare() || !callers.isOverloaded() || callers.hasNames()) {
            return List.of();
        }
        return List.of(new Advice(
                "rpc-resources.slots.fair-share",
                "The pool was overloaded in the last minute, but no call had a caller's name, so fair shares did"
                        + " nothing.",
                "Check that calls carry the header in rpc-resources.cpu.caller-header, or that the resolver returns"
                        + " names.",
                Map.of()));
    }
}
