package io.github.rpcresources.batching.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Export;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.OwnJvm;
import io.github.rpcresources.testing.Rpc;
import io.grpc.okhttp.OkHttpChannelBuilder;
import io.grpc.stub.ServerCalls;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Plain loops fill the server's direct memory, with backpressure off, and then their readers resume. */
@Tag("matrix")
class OutboxMemoryTest {

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theLoopsAreToldTheErrorIsLoggedAndTheServerRecovers(boolean batching) throws Exception {
        String output = OwnJvm.run(App.class, List.of(), "-XX:MaxDirectMemorySize=24m", "-Dbatching=" + batching);
        assertThat(output)
                .contains(
                        "OutOfMemoryError",
                        "Loops that were told: 4",
                        "Exports that ended well: 0",
                        "Unary calls: [OK]");
    }

    /** Its client is OkHttp, which takes no direct memory. */
    static final class App {
        private static final int EXPORTS = 4;

        private App() {}

        public static void main(String[] arguments) throws InterruptedException {
            try (Loopback rpc = new Loopback()) {
                var export = new Export(100_000, 1000);
                var told = new AtomicInteger();
                rpc.stock = !Boolean.getBoolean("batching");
                rpc.settings.batching(batching -> batching.enabled(true));
                rpc.serve(Rpc.UNARY, Rpc.answering(() -> {}))
                        .serve(Rpc.DOWNLOAD, ServerCalls.asyncServerStreamingCall((request, replies) -> {
                            try {
                                export.sendTo(replies);
                            } catch (RuntimeException | Error e) {
                                told.incrementAndGet();
                                throw e;
                            }
                        }))
                        .start();
                rpc.channel.shutdown();
                rpc.channel = OkHttpChannelBuilder.forAddress("127.0.0.1", rpc.server.getPort())
                        .usePlaintext()
                        .build();
                rpc.call(Rpc.UNARY).code();

                List<Exchange> downloads = Stream.generate(() -> rpc.stall(Rpc.DOWNLOAD))
                        .limit(EXPORTS)
                        .toList();
                eventually(() -> export.returned.get() == EXPORTS);
                downloads.forEach(Exchange::reading);
                System.out.println("Loops that were told: " + told);
                System.out.println("Exports that ended well: "
                        + downloads.stream()
                                .filter(download -> download.status().isOk())
                                .count());
                System.out.println("Unary calls: "
                        + Stream.generate(() -> rpc.call(Rpc.UNARY).code())
                                .limit(40)
                                .distinct()
                                .toList());
            }
        }
    }
}
