package io.github.rpcresources.advice.internal;

import io.github.rpcresources.spi.Propagated;
import java.util.List;
import java.util.Set;

/** What has been wired, as the rules about the setup see it. */
public final class Wired {
    private Wired() {}

    /**
     * The gRPC methods that are known.
     *
     * @param started whether a started server has said what it serves
     * @param called those that the app's clients have called while batching was active
     */
    public record Methods(boolean started, Set<String> served, Set<String> called) {}

    /**
     * What names the callers of each transport's calls that take slots, and whether a route's limit can make them wait.
     *
     * @param anyResolver whether a resolver names any callers at all
     */
    public record Callers(CallerNaming grpc, CallerNaming http, boolean routesHaveLimits, boolean anyResolver) {}

    /**
     * The app's channels so far.
     *
     * @param propagated what outgoing calls are to carry
     * @param anyPropagates whether a channel has been wired since that was asked for
     * @param exceptedInVain the names that are to be excepted from it, and that no channel has
     * @param sending the names of some channels that do send it
     * @param anyUnbatched whether batching was switched on after a channel had been built
     */
    public record Channels(
            List<Propagated> propagated,
            boolean anyPropagates,
            List<String> exceptedInVain,
            List<String> sending,
            boolean anyUnbatched) {}

    /**
     * The executors of the servers that have started.
     *
     * @param anyDirect whether some server runs its handlers on its event loops
     * @param leastRoom the fewest tasks that any is known to hold before it rejects one
     */
    public record Executors(boolean anyDirect, long leastRoom) {}
}
