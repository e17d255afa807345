package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.spi.Names;
import io.github.rpcresources.spi.Propagated;
import io.github.rpcresources.spi.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Finds the settings that the app's channels do not follow. An app may make a channel at any time, so a finding is of the
 * moment, and goes when its channel comes.
 */
public final class ChannelSetupRules {
    private static final String EXCEPT = "rpc-resources.slots.propagate-except";

    private ChannelSetupRules() {}

    public static List<Advice> advise(Wired.Channels channels) {
        List<Advice> advice = new ArrayList<>();
        if (!channels.propagated().isEmpty()) {
            if (!channels.anyPropagates()) {
                channels.propagated().forEach(what -> advice.add(noChannel(what)));
            }
            channels.exceptedInVain().forEach(name -> advice.add(unmatched(name, channels.sending())));
        } else if (!channels.exceptedInVain().isEmpty()) {
            advice.add(new Advice(
                    EXCEPT,
                    EXCEPT + " has no effect, since no channel sends a priority or a caller.",
                    "Set " + keyOf(Propagated.PRIORITY) + " or " + keyOf(Propagated.CALLER)
                            + " to a header's name, or remove the setting.",
                    Map.of()));
        }
        if (channels.anyUnbatched()) {
            advice.add(new Advice(
                    "rpc-resources.batching.enabled",
                    "Batching was switched on after channels had been built, so their calls are not batched.",
                    "To batch those too, restart with batching on.",
                    Map.of()));
        }
        return advice;
    }

    private static String keyOf(Propagated what) {
        return Settings.PREFIX + "." + what.header();
    }

    private static Advice noChannel(Propagated what) {
        return new Advice(
                keyOf(what),
                keyOf(what) + " is set, but no channel has been wired so far, so no call carries a " + what.word()
                        + ".",
                "Make channels with Boot's or net.devh's gRPC client starter, or pass their builders to"
                        + " GrpcResources.install. Nothing is wrong if the app makes them later.",
                Map.of());
    }

    private static Advice unmatched(String name, List<String> sending) {
        return new Advice(
                EXCEPT,
                EXCEPT + " names '" + Names.clean(name) + "', but no channel so far has that name.",
                (sending.isEmpty() ? "" : "Among those that send the header are: " + String.join(", ", sending) + ". ")
                        + "Write the name that the channel is made with, unless the app makes it later.",
                Map.of());
    }
}
