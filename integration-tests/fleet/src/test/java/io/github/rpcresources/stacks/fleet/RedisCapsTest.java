package io.github.rpcresources.stacks.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.Empty;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.lettuce.core.RedisClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;

/** Two replicas that share Debian's Redis through Lettuce, as the guide sets that up. */
@Timeout(180)
class RedisCapsTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private int redisPort;
    private Process redis;

    @AutoClose
    private Replica first;

    @AutoClose
    private Replica second;

    @EnableAutoConfiguration
    static class App {
        @Bean
        RedisClient redis(@Value("${test.redis-port}") int port) {
            return RedisClient.create("redis://127.0.0.1:" + port);
        }

        @Bean
        @Lazy
        ProxyManager<byte[]> buckets(RedisClient redis) {
            return Bucket4jLettuce.casBasedBuilder(redis).build();
        }
    }

    /** Both start while Redis is down. */
    @BeforeEach
    void start() throws IOException {
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            redisPort = free.getLocalPort();
        }
        String[] properties = {
            "test.redis-port=" + redisPort,
            "spring.application.name=shop",
            "rpc-resources.cpu.caller-header=x-tenant",
            "rpc-resources.callers.free.match=acme",
            "rpc-resources.callers.free.calls-per-second=0.001",
            "rpc-resources.callers.gold.match=globex",
            "rpc-resources.callers.gold.calls-per-second=10000"
        };
        first = new Replica(0, App.class, properties);
        second = new Replica(0, App.class, properties);
    }

    private void startRedis() throws IOException {
        redis = new ProcessBuilder("redis-server", "--bind", "127.0.0.1", "--port", "" + redisPort, "--save", "")
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    @AfterEach
    void stopRedis() {
        if (redis != null) {
            redis.destroyForcibly().onExit().join();
        }
    }

    /** Returns how the call ended, with a refusal's text. */
    private static String call(Replica replica, String tenant) {
        var headers = new Metadata();
        headers.put(Metadata.Key.of("x-tenant", Metadata.ASCII_STRING_MARSHALLER), tenant);
        ManagedChannel channel = ManagedChannelBuilder.forAddress("127.0.0.1", replica.port())
                .usePlaintext()
                .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
                .build();
        try {
            ClientCalls.blockingUnaryCall(
                    channel,
                    Replica.WORK,
                    CallOptions.DEFAULT.withDeadlineAfter(20, TimeUnit.SECONDS),
                    Empty.getDefaultInstance());
            return "OK";
        } catch (StatusRuntimeException e) {
            return e.getMessage();
        } finally {
            channel.shutdownNow();
        }
    }

    private void awaitStoreAdvice(boolean present) {
        await().atMost(PATIENCE).untilAsserted(() -> {
            assertThat(call(first, "globex")).isEqualTo("OK");
            assertThat(first.findings().stream().anyMatch(finding -> finding.contains("keeps to its last share")))
                    .isEqualTo(present);
        });
    }

    @Test
    void whatACallerUsesOnOneReplicaIsOwedOnTheOther() throws IOException {
        startRedis();

        assertThat(call(first, "acme")).isEqualTo("OK");
        assertThat(call(second, "acme")).isEqualTo("OK");

        // Each call costs 1,000 s, so a longer wait than that has the other replica's in it.
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(List.of(call(first, "acme"), call(second, "acme")))
                        .allMatch(ending -> ending.matches("RESOURCE_EXHAUSTED: .* Retry in 1\\d{6} ms .*")));
        try (RedisClient client = RedisClient.create("redis://127.0.0.1:" + redisPort)) {
            assertThat(client.connect().sync().keys("*")).containsExactly("rpc-resources:shop:acme:calls-per-second");
        }
    }

    @Test
    void callsGoOnAndAdviceSaysSoWheneverRedisIsDown() throws IOException {
        awaitStoreAdvice(true);
        startRedis();
        awaitStoreAdvice(false);

        stopRedis();
        awaitStoreAdvice(true);
        assertThat(call(first, "acme")).isEqualTo("OK");
        assertThat(call(first, "acme")).startsWith("RESOURCE_EXHAUSTED");
    }
}
