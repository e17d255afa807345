package io.github.rpcresources.compat.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.batching.WriteBatch;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.spi.Probe;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.OwnJvm;
import io.github.rpcresources.testing.Rpc;
import io.grpc.Context;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Mono;

/**
 * Runs an app in a JVM whose libraries have been changed so that every {@link Probe} fails: those of {@link HandlerLinks},
 * {@link CancellableContexts}, {@link CallExecutor}, {@link EventLoopFrames}, {@link MessageStreams}, {@link ReactorSources}, {@link
 * SendQueue}, {@link OutgoingStreams}, {@link EarlyTrailers} and {@link BatchingAccess}. It also covers {@link Reflection}.
 */
class CompatibilityTest {
    private static final String STARTED = "The app has started";

    @TempDir
    static Path patched;

    private static String output;

    @BeforeAll
    static void runTheApp() throws Exception {
        rename("io.grpc.ServerInterceptors$InterceptCallHandler", "callHandler", "nextHandler");
        rename(
                "io.grpc.internal.ServerImpl$JumpToApplicationThreadServerStreamListener",
                "cancelExecutor",
                "closerExecutor");
        rename("io.grpc.Context", "cancellableAncestor", "cancellableForebear");
        rename("io.grpc.Context$CancellableContext", "cancellableAncestor", "cancellableForebear");
        hide("io.grpc.netty.shaded.io.netty.util.concurrent.SingleThreadEventExecutor");
        rename("io.grpc.internal.AbstractStream$TransportState", "numSentBytesQueued", "numSentBytesStored");
        rename("io.grpc.internal.DelayedStream", "passThrough", "goesThrough");
        hide("io.grpc.netty.shaded.io.netty.handler.codec.http2.Http2FrameWriter");
        hide("io.grpc.protobuf.lite.ProtoInputStream");
        hide("reactor.core.publisher.FluxInterval");
        output = OwnJvm.run(App.class, List.of(patched));
    }

    /** The two names must be of one length. */
    private static void rename(String type, String member, String newName) throws IOException {
        try (InputStream original = ClassLoader.getSystemResourceAsStream(fileOf(type))) {
            patch(type, new String(original.readAllBytes(), ISO_8859_1).replace(member, newName));
        }
    }

    private static void hide(String type) throws IOException {
        patch(type, "");
    }

    private static void patch(String type, String bytes) throws IOException {
        Path file = patched.resolve(fileOf(type));
        Files.createDirectories(file.getParent());
        Files.writeString(file, bytes, ISO_8859_1);
    }

    private static String fileOf(String type) {
        return type.replace('.', '/') + ".class";
    }

    @Test
    void theLibrariesUnderTestPassEveryProbe() {
        assertThat(Compatibility.probeAtStartup(true))
                .hasSize(10)
                .allSatisfy(probe -> assertThat(probe.failure()).isNull());
    }

    @ParameterizedTest
    @CsvSource({
        "grpc-java, Streams will not be batched",
        "grpc-java, may be admitted before its own interceptors have run",
        "grpc-java, will resume on a pool of ours",
        "grpc-java, will copy each protobuf message once more",
        "grpc-java, Each call will allocate",
        "grpc-java, Unsent bytes will not be counted",
        "grpc-java, The unsent bytes of outgoing streams will not be counted",
        "Netty, will reach its client as CANCELLED",
        "Netty, The CPU of gRPC's event loops will show as a thread pool's",
        "Reactor, will be charged to no call"
    })
    void eachLossIsLoggedOnceAtStartupAndGivenAsAdvice(String library, String loss) {
        assertThat(output.lines().takeWhile(line -> !line.equals(STARTED)))
                .filteredOn(line -> line.contains(loss))
                .hasSize(1);
        assertThat(output.lines().dropWhile(line -> !line.equals(STARTED)))
                .filteredOn(line -> line.contains(loss))
                .singleElement()
                .asString()
                .startsWith("Advice on " + library + ": ");
    }

    @Test
    void streamsTakeTheStockPath() {
        assertThat(output).contains("OK [0] unsupported", "TransportState.numSentBytesQueued");
    }

    @Test
    void aMethodWithNoAdmissionInterceptorIsHeldToTheLimitAndResumesOnOurPool() {
        assertThat(output)
                .contains("The call that waited ran on rpc-resources-")
                .doesNotContain("does not show");
    }

    @Test
    void aStopStillCancelsTheContextOfAHandlerThatIsBusy() {
        assertThat(output).contains("The handler's context was cancelled");
    }

    @Test
    void reactorStillRuns() {
        assertThat(output).contains("Reactor gave 7");
    }

    static final class App {
        private App() {}

        public static void main(String[] arguments) throws InterruptedException {
            try (Loopback rpc = new Loopback()) {
                BlockingQueue<ServerCall<byte[], byte[]>> running = new LinkedBlockingQueue<>();
                BlockingQueue<String> threads = new LinkedBlockingQueue<>();
                RpcResources resources = rpc.settings
                        .batching(batching -> batching.enabled(true))
                        .method(Rpc.DOWNLOAD.getFullMethodName(), method -> method.maxCpu(Duration.ofMillis(20)))
                        .slots(slots -> slots.limit(1).maxWait(Duration.ofMinutes(1)))
                        .build();
                GrpcResources grpc = GrpcResources.of(resources);
                rpc.resources = resources;
                rpc.stock = true;
                rpc.serverSetup = server -> server.addStreamTracerFactory(grpc.serverTracerFactory())
                        .intercept(grpc.serverInterceptor());
                rpc.channelSetup = grpc::install;
                rpc.serve(Rpc.CHAT, Rpc.answering(() -> {}))
                        .serve(Rpc.DOWNLOAD, Rpc.afterHalfClose(call -> {
                            while (!Context.current().isCancelled()) {
                                Thread.onSpinWait();
                            }
                            threads.add("The handler's context was cancelled");
                        }))
                        .serve(Rpc.UNARY, Rpc.afterHalfClose(call -> {
                            threads.add(Thread.currentThread().getName());
                            running.add(call);
                        }))
                        .start();
                System.out.println(STARTED);

                try (WriteBatch batch = WriteBatch.open()) {
                    Exchange call = rpc.call(Rpc.CHAT);
                    Status.Code code = call.code();
                    BatchingSnapshot batching = resources.snapshot().batching();
                    System.out.println(code + " " + call.numbers() + " " + batching.state() + " " + batching.reason());
                }

                rpc.call(Rpc.DOWNLOAD);
                System.out.println(threads.take());

                eventually(() -> rpc.pool().inUse() == 0);
                rpc.call(Rpc.UNARY);
                threads.take();
                rpc.call(Rpc.UNARY);
                eventually(() -> rpc.pool().waiting() == 1);
                Rpc.answer(running.take());
                System.out.println("The call that waited ran on " + threads.take());

                System.out.println(
                        "Reactor gave " + Mono.create(sink -> sink.success(7)).block());
                resources
                        .snapshot()
                        .advice()
                        .forEach(advice ->
                                System.out.println("Advice on " + advice.subject() + ": " + advice.finding()));
            }
        }
    }
}
