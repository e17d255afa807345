package io.github.rpcresources.benchmarks.fleet;

import io.grpc.EquivalentAddressGroup;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.NameResolver;
import io.grpc.NameResolverProvider;
import io.grpc.NameResolverRegistry;
import io.grpc.StatusOr;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** A stock channel that spreads its calls over some ports of loopback. */
final class Balancer implements AutoCloseable {
    enum Policy {
        ROUND_ROBIN("round_robin", Map.of()),
        LEAST_REQUEST("least_request_experimental", Map.of()),
        WEIGHTED("weighted_round_robin", Map.of("blackoutPeriod", "1s")),
        WEIGHTED_AT_ONCE("weighted_round_robin", Map.of("blackoutPeriod", "0s", "weightUpdatePeriod", "0.2s"));

        private final String policy;

        @SuppressWarnings("ImmutableEnumChecker") // Map.of is immutable.
        private final Map<String, ?> config;

        Policy(String policy, Map<String, ?> config) {
            this.policy = policy;
            this.config = config;
        }

        String title() {
            return config.isEmpty() ? policy : policy + " " + new TreeMap<>(config);
        }
    }

    private static final AtomicInteger CHANNELS = new AtomicInteger();

    final ManagedChannel channel;

    private final Ports resolver;

    Balancer(Policy policy, List<Integer> ports) {
        this.resolver = new Ports("fleet" + CHANNELS.incrementAndGet(), ports);
        NameResolverRegistry.getDefaultRegistry().register(resolver);
        this.channel = Grpc.newChannelBuilder(resolver.scheme + ":///replicas", InsecureChannelCredentials.create())
                .defaultServiceConfig(Map.of("loadBalancingConfig", List.of(Map.of(policy.policy, policy.config))))
                .build();
        channel.getState(true);
    }

    /** Has the name resolve to one more replica, as when that has become ready. */
    void add(int port) {
        resolver.ports.add(port);
        resolver.announce.run();
    }

    @Override
    public void close() {
        channel.shutdownNow();
        NameResolverRegistry.getDefaultRegistry().deregister(resolver);
    }

    private static final class Ports extends NameResolverProvider {
        final String scheme;
        final List<Integer> ports;
        volatile Runnable announce = () -> {};

        Ports(String scheme, List<Integer> ports) {
            this.scheme = scheme;
            this.ports = new CopyOnWriteArrayList<>(ports);
        }

        @Override
        public NameResolver newNameResolver(URI target, NameResolver.Args arguments) {
            return new NameResolver() {
                @Override
                public void start(Listener2 listener) {
                    announce = () -> listener.onResult(ResolutionResult.newBuilder()
                            .setAddressesOrError(StatusOr.fromValue(ports.stream()
                                    .map(port -> new EquivalentAddressGroup(
                                            new InetSocketAddress(InetAddress.getLoopbackAddress(), port)))
                                    .toList()))
                            .build());
                    announce.run();
                }

                @Override
                public String getServiceAuthority() {
                    return "localhost";
                }

                @Override
                public void shutdown() {}
            };
        }

        @Override
        public String getDefaultScheme() {
            return scheme;
        }

        @Override
        protected boolean isAvailable() {
            return true;
        }

        @Override
        protected int priority() {
            return 0;
        }
    }
}
