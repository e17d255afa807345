package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.grpc.CallOptions;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.grpc.internal.GrpcUtil;
import io.grpc.internal.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What a client that retries makes of refusals. The server's only slot is always taken.
 *
 * <p>Covers {@link RefusalStatus}.
 */
class PushbackRetryTest {
    private static final Metadata.Key<String> PUSHBACK = Rpc.key("grpc-retry-pushback-ms");

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final List<ServerCall<byte[], byte[]>> holders = new CopyOnWriteArrayList<>();

    @BeforeEach
    void setUp() {
        rpc.wiring = grpc -> grpc.withRetryPushback(true);
        rpc.settings.slots(slots -> slots.limit(1).queueCapacity(0).maxWait(Duration.ofHours(1)));
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(holders::add));
    }

    private void startFull() {
        rpc.start();
        rpc.call(Rpc.UNARY);
        eventually(() -> holders.size() == 1);
    }

    private Exchange refusedWithin(long deadlineMillis) {
        Exchange call = rpc.call(
                Rpc.UNARY,
                CallOptions.DEFAULT.withDeadlineAfter(deadlineMillis, TimeUnit.MILLISECONDS),
                new Metadata());
        assertThat(call.code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        return call;
    }

    @SuppressWarnings("unchecked")
    private static Map<String, ?> serviceConfigOfTheManual() throws IOException {
        Matcher block = Pattern.compile("```json\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("../docs/chains.md")));
        assertThat(block.find()).isTrue();
        return (Map<String, ?>) JsonParser.parse(block.group(1).replace("shop.v1.Stock", Rpc.SERVICE));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theManualsClientRetriesAtFirstAndThenThrottlesItself(boolean pushback) throws IOException {
        Map<String, ?> config = serviceConfigOfTheManual();
        rpc.wiring = grpc -> grpc.withRetryPushback(pushback);
        rpc.settings.slots(slots -> slots.maxWait(Duration.ofMillis(100)));
        rpc.channelSetup = builder -> builder.defaultServiceConfig(config);
        startFull();

        List<Long> attempts = Stream.generate(() -> {
                    long before = rpc.pool().rejected();
                    refusedWithin(60_000);
                    return rpc.pool().rejected() - before;
                })
                .limit(6)
                .toList();

        boolean ignoresThrottling =
                GrpcUtil.getGrpcBuildVersion().getImplementationVersion().startsWith("1.63.");
        assertThat(attempts)
                .isEqualTo(ignoresThrottling ? List.of(3L, 3L, 3L, 3L, 3L, 3L) : List.of(3L, 2L, 1L, 1L, 1L, 1L));
    }

    /** The pushback would be from 2.5 to 7.5 s. */
    @Test
    void thereIsNoPushbackPastTheDeadline() {
        startFull();

        assertThat(refusedWithin(60_000).trailers().get(PUSHBACK)).isNotNull();
        assertThat(refusedWithin(2_400).trailers().get(PUSHBACK)).isNull();
    }

    @Test
    void thereIsNoPushbackAtShutdown() {
        rpc.settings.slots(slots -> slots.queueCapacity(1));
        startFull();
        Exchange waiting = rpc.call(Rpc.UNARY);
        eventually(() -> rpc.pool().waiting() == 1);

        Engine.of(rpc.resources).pools().close();

        assertThat(List.of(waiting, rpc.call(Rpc.UNARY))).allSatisfy(call -> {
            assertThat(call.code()).isEqualTo(Status.Code.UNAVAILABLE);
            assertThat(call.status().getDescription()).isEqualTo("The server is shutting down (test.Service/Unary)");
            assertThat(call.trailers().get(PUSHBACK)).isNull();
        });
    }
}
