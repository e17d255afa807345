package io.github.rpcresources.stacks.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.Empty;
import io.grpc.CallOptions;
import io.grpc.EquivalentAddressGroup;
import io.grpc.ManagedChannel;
import io.grpc.NameResolver;
import io.grpc.NameResolverProvider;
import io.grpc.NameResolverRegistry;
import io.grpc.StatusOr;
import io.grpc.stub.ClientCalls;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.grpc.client.GrpcChannelFactory;

/** Stock clients, set up as the guide says, in front of a fast replica and one that is ten times slower. */
@Timeout(180)
class WeightedClientsTest {
    private static final String[] REPORTING = {"rpc-resources.load-reports.enabled=true", "rpc-resources.slots.limit=4"
    };

    @AutoClose
    private final Replica fast = new Replica(10, App.class, REPORTING);

    @AutoClose
    private final Replica slow = new Replica(100, App.class, REPORTING);

    @EnableAutoConfiguration
    static class App {}

    private void awaitThatTheFastOneGetsMost() {
        await().atMost(Duration.ofSeconds(50))
                .pollInterval(Duration.ofSeconds(2))
                .untilAsserted(() -> {
                    int bySlow = slow.served.getAndSet(0);
                    int byFast = fast.served.getAndSet(0);
                    assertThat(bySlow).isPositive();
                    assertThat(byFast).isGreaterThan(4 * bySlow);
                });
    }

    @Test
    void bootsClientSteersByTheReports() {
        var resolver = new BothReplicas();
        NameResolverRegistry.getDefaultRegistry().register(resolver);
        ScheduledExecutorService caller = Executors.newSingleThreadScheduledExecutor();
        String policy = "spring.grpc.client.channel.stock.service-config.loadbalancing[0].weightedroundrobin.";
        try (var client = new Replica(
                0,
                App.class,
                "spring.grpc.client.channel.stock.target=replicas:///stock",
                policy + "blackout-period=0s",
                policy + "weight-update-period=200ms")) {
            ManagedChannel channel =
                    client.context.getBean(GrpcChannelFactory.class).createChannel("stock");
            var unused = caller.scheduleAtFixedRate(
                    () -> {
                        var ignored = ClientCalls.futureUnaryCall(
                                channel.newCall(Replica.WORK, CallOptions.DEFAULT), Empty.getDefaultInstance());
                    },
                    0,
                    10,
                    TimeUnit.MILLISECONDS);

            awaitThatTheFastOneGetsMost();
        } finally {
            caller.shutdownNow();
            NameResolverRegistry.getDefaultRegistry().deregister(resolver);
        }
    }

    @Test
    void grpcJsSteersByTheReports() throws Exception {
        File folder = new File("target/test-classes/grpc-js");
        Process install = new ProcessBuilder("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund")
                .directory(folder)
                .redirectErrorStream(true)
                .start();
        String log = new String(install.getInputStream().readAllBytes(), UTF_8);
        assertThat(install.waitFor()).as(log).isZero();

        Process client = new ProcessBuilder("node", "client.js", "" + fast.port(), "" + slow.port())
                .directory(folder)
                .redirectError(new File(folder, "errors.log"))
                .start();
        try {
            awaitThatTheFastOneGetsMost();
        } finally {
            client.destroyForcibly().waitFor();
        }
    }

    private final class BothReplicas extends NameResolverProvider {
        @Override
        public NameResolver newNameResolver(URI target, NameResolver.Args arguments) {
            return new NameResolver() {
                @Override
                public void start(Listener2 listener) {
                    listener.onResult(ResolutionResult.newBuilder()
                            .setAddressesOrError(StatusOr.fromValue(Stream.of(fast, slow)
                                    .map(replica -> new EquivalentAddressGroup(
                                            new InetSocketAddress(InetAddress.getLoopbackAddress(), replica.port())))
                                    .toList()))
                            .build());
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
            return "replicas";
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
