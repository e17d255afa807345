package io.github.rpcresources.batching;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Transport;
import io.grpc.CallOptions;
import io.grpc.Drainable;
import io.grpc.KnownLength;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.TlsChannelCredentials;
import io.grpc.TlsServerCredentials;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test runs one awkward kind of call with batching off and then on, and expects the same outcome. */
class BatchingSameAsStockTest {
    private static final List<byte[]> MESSAGES =
            IntStream.range(0, 300).mapToObj(i -> Rpc.numbered(i, 4 + i)).toList();

    private record Outcome(Status.Code code, List<ByteBuffer> messages) {}

    private final AtomicInteger requestsSeen = new AtomicInteger();
    private BatchingSnapshot.Method server;
    private BatchingSnapshot.Method client;

    /** Sends the messages to a server that returns them all after the half-close. */
    private Outcome echo(
            List<byte[]> messages,
            CallOptions options,
            Consumer<Loopback> setup,
            Consumer<ServerCall<byte[], byte[]>> beforeReply) {
        List<Outcome> outcomes = new ArrayList<>();
        for (boolean batching : new boolean[] {false, true}) {
            try (Loopback rpc = new Loopback()) {
                rpc.settings.batching(settings -> settings.enabled(batching));
                setup.accept(rpc);
                rpc.serve(Rpc.CHAT, echoAfterHalfClose(beforeReply)).start();
                connect(rpc);
                Exchange call = new Exchange(rpc.channel, Rpc.CHAT, options, new Metadata()).reading();
                call.send(messages.get(0));
                awaitFirstRequest();
                messages.stream().skip(1).forEach(call::send);
                outcomes.add(new Outcome(
                        call.halfClose().code(),
                        call.messages().stream().map(ByteBuffer::wrap).toList()));
                if (batching) {
                    server = rpc.batching(Rpc.CHAT, "server");
                    client = rpc.batching(Rpc.CHAT, "client");
                }
            }
        }
        assertThat(outcomes.get(1)).isEqualTo(outcomes.get(0));
        return outcomes.get(1);
    }

    /**
     * While a channel connects, grpc-java keeps a call's messages and sends them later, on a thread of its own. If one
     * throws there, even a stock call never ends.
     */
    private static void connect(Loopback rpc) {
        rpc.roundTrip();
    }

    /** Once the first request has arrived, the client knows its stream, and batches all the rest. */
    private void awaitFirstRequest() {
        eventually(() -> requestsSeen.get() > 0);
    }

    private ServerCallHandler<byte[], byte[]> echoAfterHalfClose(Consumer<ServerCall<byte[], byte[]>> beforeReply) {
        requestsSeen.set(0);
        return (call, headers) -> {
            List<byte[]> received = new ArrayList<>();
            call.request(1);
            return new ServerCall.Listener<byte[]>() {
                @Override
                public void onMessage(byte[] message) {
                    received.add(message);
                    requestsSeen.incrementAndGet();
                    call.request(1);
                }

                @Override
                public void onHalfClose() {
                    beforeReply.accept(call);
                    call.sendHeaders(new Metadata());
                    received.forEach(call::sendMessage);
                    call.close(Status.OK, new Metadata());
                }
            };
        };
    }

    private static Outcome allOf(List<byte[]> messages) {
        return new Outcome(
                Status.Code.OK, messages.stream().map(ByteBuffer::wrap).toList());
    }

    @Test
    void gzipTakesTheStockPathAndSaysSo() {
        assertThat(echo(
                        MESSAGES,
                        CallOptions.DEFAULT.withCompression("gzip"),
                        rpc -> {},
                        call -> call.setCompression("gzip")))
                .isEqualTo(allOf(MESSAGES));
        assertThat(List.of(server, client))
                .allSatisfy(side -> assertThat(side.reason()).contains("compressed"));
    }

    @Test
    void compressedResponsesReachAClientThatReadsAhead() {
        assertThat(echo(MESSAGES, CallOptions.DEFAULT, rpc -> {}, call -> call.setCompression("gzip")))
                .isEqualTo(allOf(MESSAGES));
        assertThat(client.messages()).isEqualTo(MESSAGES.size() - 1);
    }

    @Test
    void theInProcessTransportTakesTheStockPathAndSaysSo() {
        assertThat(echo(MESSAGES, CallOptions.DEFAULT, rpc -> rpc.transport = Transport.IN_PROCESS, call -> {}))
                .isEqualTo(allOf(MESSAGES));
        assertThat(List.of(server, client))
                .allSatisfy(side -> assertThat(side.reason()).contains("not Netty"));
    }

    @Test
    void tlsIsBatched(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("keys.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        int exit = new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "RSA",
                        "-dname",
                        "CN=localhost",
                        "-ext",
                        "san=dns:localhost",
                        "-storepass",
                        "secret",
                        "-keystore",
                        file.toString())
                .start()
                .waitFor();
        assertThat(exit).isZero();
        KeyStore store = KeyStore.getInstance(file.toFile(), "secret".toCharArray());
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, "secret".toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);

        Outcome outcome = echo(
                MESSAGES,
                CallOptions.DEFAULT,
                rpc -> {
                    rpc.serverCredentials = TlsServerCredentials.newBuilder()
                            .keyManager(keys.getKeyManagers())
                            .build();
                    rpc.channelCredentials = TlsChannelCredentials.newBuilder()
                            .trustManager(trust.getTrustManagers())
                            .build();
                },
                call -> {});

        assertThat(outcome).isEqualTo(allOf(MESSAGES));
        assertThat(server.messages()).isEqualTo(MESSAGES.size());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRetryOrAHedgeReplaysEveryBatch(boolean hedging) {
        Map<String, ?> config = hedging
                ? Rpc.serviceConfig(
                        "hedgingPolicy",
                        Map.of("maxAttempts", 3.0, "hedgingDelay", "0.05s", "nonFatalStatusCodes", List.of("UNKNOWN")))
                : Rpc.retrying(3, Status.Code.UNKNOWN);
        AtomicInteger attempts = new AtomicInteger();

        Outcome outcome = echo(
                MESSAGES,
                CallOptions.DEFAULT,
                rpc -> {
                    attempts.set(0);
                    rpc.channelSetup =
                            channel -> channel.defaultServiceConfig(config).enableRetry();
                },
                call -> {
                    if (attempts.incrementAndGet() < 3) {
                        throw new IllegalStateException("the first two attempts fail");
                    }
                });

        assertThat(outcome).isEqualTo(allOf(MESSAGES));
        assertThat(client.messages()).as("each attempt counts").isEqualTo(3L * (MESSAGES.size() - 1));
        assertThat(client.readAheadMessages()).isPositive();
    }

    @Test
    void anInterceptorOutsideOursSeesEachMessageOfABatchedCall() {
        AtomicInteger seen = new AtomicInteger();
        ServerInterceptor outermost = Rpc.beforeEachResponse(seen::incrementAndGet);

        assertThat(echo(
                        MESSAGES,
                        CallOptions.DEFAULT,
                        rpc -> rpc.afterWiring = builder -> builder.intercept(outermost),
                        call -> {}))
                .isEqualTo(allOf(MESSAGES));
        assertThat(seen).hasValue(2 * MESSAGES.size());
        assertThat(server.messages()).isEqualTo(MESSAGES.size());
        assertThat(server.readAheadMessages()).isPositive();
    }

    @Test
    void emptyMessagesAreBatched() {
        List<byte[]> empty = Collections.nCopies(5000, new byte[0]);

        assertThat(echo(empty, CallOptions.DEFAULT, rpc -> {}, call -> {})).isEqualTo(allOf(empty));
        assertThat(server.bytes()).isEqualTo(5000 * 5);
    }

    @Test
    void aResponseOverTheClientsLimitEndsTheCallAfterThoseBeforeIt() {
        Outcome outcome = echo(MESSAGES, CallOptions.DEFAULT.withMaxInboundMessageSize(103), rpc -> {}, call -> {});

        assertThat(outcome)
                .isEqualTo(new Outcome(
                        Status.Code.RESOURCE_EXHAUSTED,
                        allOf(MESSAGES.subList(0, 100)).messages()));
    }

    @Test
    void aRequestOverTheClientsLimitCancelsTheCall() {
        Outcome outcome = echo(MESSAGES, CallOptions.DEFAULT.withMaxOutboundMessageSize(103), rpc -> {}, call -> {});

        assertThat(outcome).isEqualTo(new Outcome(Status.Code.CANCELLED, List.of()));
    }

    enum Oddity {
        UNKNOWN_LENGTH,
        WRONG_LENGTH,
        THROWS,
        DRAINS_ONLY
    }

    /** Treats message 2 oddly, and counts how often it is marshalled. */
    private static Marshaller<byte[]> odd(Oddity oddity, AtomicInteger marshalled) {
        return new Marshaller<>() {
            @Override
            public InputStream stream(byte[] value) {
                if (Rpc.numberOf(value) != 2) {
                    return Rpc.BYTES.stream(value);
                }
                marshalled.incrementAndGet();
                return switch (oddity) {
                    case UNKNOWN_LENGTH -> new BufferedInputStream(Rpc.BYTES.stream(value));
                    case WRONG_LENGTH -> new Draining(value, value.length + 1);
                    case THROWS -> throw new IllegalArgumentException("cannot be marshalled");
                    case DRAINS_ONLY -> new Draining(value, value.length);
                };
            }

            @Override
            public byte[] parse(InputStream stream) {
                return Rpc.BYTES.parse(stream);
            }
        };
    }

    @ParameterizedTest
    @EnumSource
    void anOddMarshallerIsUsedOnceAndEndsAsInStock(Oddity oddity) {
        List<Status.Code> codes = new ArrayList<>();
        for (boolean batching : new boolean[] {false, true}) {
            for (boolean onClient : new boolean[] {false, true}) {
                AtomicInteger marshalled = new AtomicInteger();
                Marshaller<byte[]> odd = odd(oddity, marshalled);
                try (Loopback rpc = new Loopback()) {
                    rpc.settings.batching(settings -> settings.enabled(batching));
                    rpc.serve(
                                    onClient
                                            ? Rpc.CHAT
                                            : Rpc.CHAT.toBuilder(Rpc.BYTES, odd).build(),
                                    echoAfterHalfClose(call -> {}))
                            .start();
                    connect(rpc);
                    Exchange call = rpc.open(
                                    onClient
                                            ? Rpc.CHAT.toBuilder(odd, Rpc.BYTES).build()
                                            : Rpc.CHAT)
                            .reading()
                            .send(Rpc.numbered(0));
                    awaitFirstRequest();
                    IntStream.range(1, 5).forEach(i -> call.send(Rpc.numbered(i)));
                    codes.add(call.halfClose().code());
                    assertThat(marshalled).hasValue(1);
                    assertThat(call.numbers())
                            .isEqualTo(Rpc.upTo(
                                    call.code() == Status.Code.OK
                                            ? 5
                                            : Math.min(2, call.numbers().size())));
                }
            }
        }
        assertThat(codes.subList(2, 4)).isEqualTo(codes.subList(0, 2));
    }

    @SuppressWarnings("InputStreamSlowMultibyteRead") // It cannot be read at all.
    private static final class Draining extends InputStream implements Drainable, KnownLength {
        private final byte[] bytes;
        private final int claimedLength;

        Draining(byte[] bytes, int claimedLength) {
            this.bytes = bytes;
            this.claimedLength = claimedLength;
        }

        @Override
        public int drainTo(OutputStream target) throws IOException {
            target.write(bytes[0]);
            target.write(bytes, 1, bytes.length - 1);
            return bytes.length;
        }

        @Override
        public int available() {
            return claimedLength;
        }

        @Override
        public int read() {
            throw new UnsupportedOperationException();
        }
    }
}
