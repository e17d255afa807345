package io.github.rpcresources.stacks.setups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.StringValue;
import io.github.rpcresources.stacks.Boot4App;
import io.grpc.BindableService;
import io.grpc.Channel;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.grpc.test.autoconfigure.AutoConfigureTestGrpcTransport;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.grpc.client.GrpcChannelFactory;
import org.springframework.grpc.server.ServerBuilderCustomizer;

class OtherSetupsTest {
    private static final String[] ALL_ON = {
        "--rpc-resources.slots.limit=1", "--rpc-resources.slots.max-wait=1m", "--rpc-resources.batching.enabled=true"
    };

    static class Service {
        final CompletableFuture<String> answer = new CompletableFuture<>();
        final Queue<String> threads = new ConcurrentLinkedQueue<>();

        @Bean
        BindableService setup() {
            return () -> Apps.service(text -> {
                threads.add(Thread.currentThread().getName());
                return answer;
            });
        }
    }

    static class Direct extends Service {
        @Bean
        <T extends ServerBuilder<T>> ServerBuilderCustomizer<T> onTheEventLoop() {
            return ServerBuilder::directExecutor;
        }
    }

    @AutoConfigureTestGrpcTransport
    static class OnTheTestTransport extends Service {}

    private static void assertCallsQueueAndAreBilled(ApplicationContext app, Channel channel) throws Exception {
        List<Future<StringValue>> calls = List.of(Apps.ask(channel, "first"), Apps.ask(channel, "second"));
        await().atMost(Duration.ofMinutes(1)).until(() -> Apps.pool(app).waiting() == 1);
        app.getBean(Service.class).answer.complete("done");

        for (Future<StringValue> call : calls) {
            assertThat(call.get().getValue()).isEqualTo("done");
        }
        assertThat(Apps.list(channel, 5000)).hasSize(5000);
        assertThat(Apps.figures(app).methods())
                .filteredOn(method -> method.name().equals("test.Setup/Ask"))
                .singleElement()
                .satisfies(method -> {
                    assertThat(method.calls()).isEqualTo(2);
                    assertThat(method.cpuSeconds()).isPositive();
                });
    }

    @Test
    void aDirectExecutorIsKeptAndEverythingWorksOnIt() throws Exception {
        try (var app = Apps.start(Direct.class, ALL_ON)) {
            assertCallsQueueAndAreBilled(app, Boot4App.channelTo(app));

            assertThat(app.getBean(Service.class).threads).anyMatch(name -> name.contains("ELG"));
            assertThat(Apps.figures(app).batching().calls().reason()).endsWith("has an executor of its own");
            assertThat(Apps.figures(app).batching().methods())
                    .anyMatch(stream -> stream.messages() == 5000 && stream.batches() < 100);
        }
    }

    @Test
    void theTestTransportIsMeasuredAndLimitedThoughItSkipsBuilderCustomizers() throws Exception {
        try (var app = Apps.start(
                OnTheTestTransport.class,
                Stream.concat(
                                Stream.of(ALL_ON),
                                Stream.of(
                                        "--spring.grpc.server.factory.enabled=false",
                                        "--spring.grpc.client.channelfactory.enabled=false",
                                        "--spring.test.grpc.enabled=true"))
                        .toArray(String[]::new))) {
            assertCallsQueueAndAreBilled(
                    app, app.getBean(GrpcChannelFactory.class).createChannel("test"));

            assertThat(Apps.figures(app).cpu().transportThreads()).isEmpty();
            assertThat(Apps.figures(app).batching().calls().reason()).contains("the server was not given");
        }
    }

    @Test
    void aClientAloneReadsAheadFromAStockServer() throws IOException {
        Server stock = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(Apps.service(CompletableFuture::completedFuture))
                .build()
                .start();
        try (var app = Apps.start(
                Object.class, "--spring.grpc.server.enabled=false", "--rpc-resources.batching.enabled=true")) {
            assertThat(Apps.list(
                            app.getBean(GrpcChannelFactory.class).createChannel("127.0.0.1:" + stock.getPort()), 5000))
                    .hasSize(5000);

            assertThat(Apps.figures(app).methods()).isEmpty();
            assertThat(Apps.figures(app).cpu().transportThreads()).isNotEmpty();
            assertThat(Apps.figures(app).batching().methods())
                    .singleElement()
                    .matches(stream -> stream.readAheadMessages() > 0);
        } finally {
            stock.shutdownNow();
        }
    }
}
