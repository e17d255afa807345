package io.github.rpcresources.benchmarks.overload;

import io.grpc.Metadata;
import java.util.Map;
import java.util.Objects;

/** A row's app, and what it tells the limiters about its traffic. Both are told the same, each in its own terms. */
enum Setup {
    PRIORITIES,
    PRIORITIES_AND_HTTP,

    /** Like the next two, this has priorities and needs JDK 21 or later. */
    GRPC_ON_VIRTUAL_THREADS,
    TOMCAT_ON_VIRTUAL_THREADS,
    JETTY_ON_VIRTUAL_THREADS,

    /** Priorities, with eight threads for gRPC and four connections to the database. */
    SMALL_EXECUTOR,
    /** Callers {@link #FIRST} and {@link #SECOND} have equal shares. */
    TWO_CALLERS,
    /** The first has three times the share of the second. */
    TWO_WEIGHTED_CALLERS,
    /** Callers that are not known beforehand have equal shares. */
    MANY_CALLERS,
    /** Callers are named and billed, but have no shares. */
    MANY_CALLERS_WITHOUT_SHARES,
    /** The app passes each call on to a {@link #BACK}, with its priority. */
    FRONT,
    BACK;

    static final String FIRST = "first";
    static final String SECOND = "second";
    static final String CRITICAL = "critical";
    static final String OTHER = "other";
    static final Metadata.Key<String> PRIORITY = Metadata.Key.of("x-priority", Metadata.ASCII_STRING_MARSHALLER);

    private static final Metadata.Key<String> CALLER =
            Metadata.Key.of(Request.CALLER_HEADER, Metadata.ASCII_STRING_MARSHALLER);
    private static final String CALLER_HEADER = "rpc-resources.cpu.caller-header";
    private static final String FAIR_SHARE = "rpc-resources.slots.fair-share";

    /** A limiter in front would itself hold back the flood, and the back service would never be overloaded. */
    boolean hasLimit() {
        return this != FRONT;
    }

    boolean hasHttp() {
        return this == PRIORITIES_AND_HTTP || this == TOMCAT_ON_VIRTUAL_THREADS || this == JETTY_ON_VIRTUAL_THREADS;
    }

    boolean hasVirtualThreads() {
        return this == GRPC_ON_VIRTUAL_THREADS || this == TOMCAT_ON_VIRTUAL_THREADS || this == JETTY_ON_VIRTUAL_THREADS;
    }

    boolean hasGrpcExecutor() {
        return this == GRPC_ON_VIRTUAL_THREADS || this == SMALL_EXECUTOR;
    }

    int connections() {
        return this == SMALL_EXECUTOR ? 4 : 8;
    }

    Map<String, Object> ourProperties() {
        return switch (this) {
            case TWO_CALLERS, MANY_CALLERS -> Map.of(CALLER_HEADER, CALLER.name(), FAIR_SHARE, true);
            case TWO_WEIGHTED_CALLERS ->
                Map.ofEntries(
                        Map.entry(CALLER_HEADER, CALLER.name()),
                        Map.entry(FAIR_SHARE, true),
                        Map.entry("rpc-resources.callers.favoured.match", FIRST),
                        Map.entry("rpc-resources.callers.favoured.weight", 3));
            case MANY_CALLERS_WITHOUT_SHARES -> Map.of(CALLER_HEADER, CALLER.name());
            case FRONT -> Map.of("rpc-resources.slots.propagate-priority", PRIORITY.name());
            case BACK -> Map.of("rpc-resources.slots.priority-header", PRIORITY.name());
            default -> Map.of();
        };
    }

    /** Each partition may always run one call, so a thousand of them would leave Netflix's limiter with no limit. */
    Map<String, Double> netflixPartitions() {
        return switch (this) {
            case TWO_CALLERS -> Map.of(FIRST, 0.5, SECOND, 0.5);
            case TWO_WEIGHTED_CALLERS -> Map.of(FIRST, 0.75, SECOND, 0.25);
            case MANY_CALLERS, MANY_CALLERS_WITHOUT_SHARES -> Map.of();
            default -> Map.of(CRITICAL, 0.9, OTHER, 0.1);
        };
    }

    String netflixPartitionOf(String method, Metadata headers) {
        return switch (this) {
            case BACK -> CRITICAL.equals(headers.get(PRIORITY)) ? CRITICAL : OTHER;
            case TWO_CALLERS, TWO_WEIGHTED_CALLERS -> Objects.requireNonNullElse(headers.get(CALLER), OTHER);
            case MANY_CALLERS, MANY_CALLERS_WITHOUT_SHARES -> OTHER;
            default -> method.equals(Route.CRITICAL.path) ? CRITICAL : OTHER;
        };
    }
}
