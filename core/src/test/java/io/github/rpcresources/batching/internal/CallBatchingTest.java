package io.github.rpcresources.batching.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static io.github.rpcresources.testing.Rpc.CHAT;
import static io.github.rpcresources.testing.Rpc.UNARY;
import static io.github.rpcresources.testing.Rpc.answering;
import static io.grpc.Status.Code.OK;
import static io.grpc.Status.Code.UNKNOWN;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.rpcresources.batching.BatchingSnapshot;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.internal.DefaultRpcResources;
import io.github.rpcresources.spi.Configuration;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.Wiring.ServerExecutor;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Transport;
import io.github.rpcresources.util.internal.JvmClocks;
import io.grpc.CallOptions;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The batching executor under real servers and channels. It also covers {@code OutgoingCallCount}. */
class CallBatchingTest {
    private static final String OURS = "grpc-batching-executor-";

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final Queue<Thread> threads = new ConcurrentLinkedQueue<>();

    private Executor executor() {
        return GrpcResources.of(rpc.resources).batchingExecutor();
    }

    private void batchServer() {
        rpc.serverSetup = server -> server.executor(executor());
    }

    private void batchChannel() {
        rpc.channelSetup = channel -> channel.executor(executor());
    }

    private void startBatched(Runnable handler) {
        batchServer();
        batchChannel();
        start(handler);
    }

    private void start(Runnable handler) {
        rpc.serve(UNARY, answering(() -> {
                    threads.add(Thread.currentThread());
                    handler.run();
                }))
                .start();
    }

    private List<Exchange> call(int times) {
        return Stream.generate(() -> rpc.call(UNARY)).limit(times).toList();
    }

    private static void assertServed(List<Exchange> calls) {
        assertThat(calls).extracting(Exchange::code).containsOnly(OK);
    }

    private BatchingSnapshot.Calls figures() {
        return rpc.resources.snapshot().batching().calls();
    }

    private static void meet(CountDownLatch all) {
        all.countDown();
        assertThat(Uninterruptibles.awaitUninterruptibly(all, 1, MINUTES)).isTrue();
    }

    @ParameterizedTest
    @EnumSource(Transport.class)
    void handlersThatWaitForEachOtherAllRun(Transport transport) {
        rpc.transport = transport;
        var all = new CountDownLatch(100);
        startBatched(() -> meet(all));

        assertServed(call(100));
        assertThat(threads)
                .allMatch(thread -> thread.isDaemon() && thread.getName().startsWith(OURS));
    }

    @Test
    void clientCallbacksThatWaitForEachOtherAllRun() {
        var all = new CountDownLatch(50);
        var met = new AtomicInteger();
        var go = new CountDownLatch(1);
        startBatched(() -> Uninterruptibles.awaitUninterruptibly(go));

        for (int i = 0; i < 50; i++) {
            ClientCalls.futureUnaryCall(rpc.channel.newCall(UNARY, CallOptions.DEFAULT), Rpc.numbered(i))
                    .addListener(
                            () -> {
                                meet(all);
                                met.incrementAndGet();
                            },
                            Runnable::run);
        }
        go.countDown();

        eventually(() -> met.get() == 50);
    }

    @Test
    void quickCallsPassHandlersThatSleep() {
        var nap = Rpc.method("Nap", MethodType.UNARY);
        Queue<Thread> sleepers = new ConcurrentLinkedQueue<>();
        rpc.serve(nap, answering(() -> {
            try {
                sleepers.add(Thread.currentThread());
                Thread.sleep(MINUTES.toMillis(2));
            } catch (InterruptedException woken) {
                Thread.currentThread().interrupt();
            }
        }));
        startBatched(() -> {});
        List<Exchange> naps = Stream.generate(() -> rpc.call(nap)).limit(50).toList();

        assertServed(call(50));

        eventually(() -> sleepers.size() == 50);
        assertThat(naps).noneMatch(Exchange::isClosed);
        sleepers.forEach(Thread::interrupt);
        assertServed(naps);
    }

    @Test
    void aHandlerThatThrowsAndLeavesAnInterruptHarmsNoOtherCall() {
        var rude = Rpc.method("Rude", MethodType.UNARY);
        Queue<Throwable> reported = new ConcurrentLinkedQueue<>();
        rpc.serve(rude, answering(() -> {
            Thread.currentThread().setUncaughtExceptionHandler((thread, thrown) -> reported.add(thrown));
            Thread.currentThread().interrupt();
            throw new AssertionError("rude");
        }));
        startBatched(() -> assertThat(Thread.currentThread().isInterrupted()).isFalse());

        List<List<Exchange>> pairs = Stream.generate(() -> List.of(rpc.call(rude), rpc.call(UNARY)))
                .limit(100)
                .toList();

        assertThat(pairs)
                .allSatisfy(pair -> assertThat(pair).extracting(Exchange::code).containsExactly(UNKNOWN, OK));
        eventually(() -> assertThat(reported).hasSize(100));
    }

    @Test
    void callsThatWaitedForASlotAndPacedBatchedStreamsRunOnIt() {
        rpc.settings
                .slots(slots -> slots.limit(1).maxWait(Duration.ofMinutes(1)).paceStreams(true))
                .batching(batching -> batching.enabled(true));
        rpc.serve(CHAT, ServerCalls.asyncBidiStreamingCall(replies -> replies));
        var go = new CountDownLatch(1);
        startBatched(() -> Uninterruptibles.awaitUninterruptibly(go));
        List<Exchange> calls = call(5);
        Exchange chat = rpc.open(CHAT).reading();
        Rpc.upTo(2000).forEach(number -> chat.send(Rpc.numbered(number)));
        eventually(() -> rpc.pool().waiting() == 5);

        go.countDown();

        assertServed(calls);
        assertThat(chat.halfClose().code()).isEqualTo(OK);
        assertThat(chat.numbers()).isEqualTo(Rpc.upTo(2000));
        assertThat(threads).allMatch(thread -> thread.getName().startsWith(OURS));
        assertThat(rpc.batching(CHAT, "server").readAheadMessages()).isPositive();
    }

    @Test
    void servedCallsAreCountedAndABlockingCallThatTheyMakeIsNot() {
        var inner = Rpc.method("Inner", MethodType.UNARY);
        rpc.serve(inner, answering(() -> {}));
        batchServer();
        start(() -> ClientCalls.blockingUnaryCall(rpc.channel, inner, CallOptions.DEFAULT, Rpc.numbered(0)));

        assertServed(call(10));

        assertThat(figures())
                .returns("active", BatchingSnapshot.Calls::state)
                .returns(null, BatchingSnapshot.Calls::reason)
                .returns(20L, BatchingSnapshot.Calls::count);
        eventually(() -> {
            BatchingSnapshot.Calls calls = figures();
            assertThat(calls.perWakeUp() * (double) calls.wakeUps()).isBetween(19.0, 21.0);
        });
    }

    @Test
    void outgoingCallsAreCountedBesideAServerThatHasItsOwnExecutor() {
        rpc.serverSetup = ServerBuilder::directExecutor;
        batchChannel();
        start(() -> {});
        assertThat(figures().state()).isEqualTo("unused");
        assertThat(figures().reason()).contains("no call has run");

        assertServed(call(10));

        assertThat(figures().state()).isEqualTo("active");
        assertThat(figures().count()).isEqualTo(10);
        assertThat(figures().reason()).endsWith("the server has an executor of its own");
    }

    @Test
    void installSetsNoExecutorAndTheFiguresSayWhatIsMissing() {
        rpc.settings.batching(batching -> batching.calls(true));
        start(() -> {});
        assertThat(figures().reason()).startsWith("no server or channel has been given");

        assertServed(call(1));

        assertThat(threads).singleElement().matches(thread -> thread.getName().startsWith("grpc-default-executor"));
        assertThat(figures().state()).isEqualTo("unused");
        assertThat(figures().reason()).endsWith("the server was not given GrpcResources.batchingExecutor()");
    }

    @Test
    void anAppsWrapperRoundOursIsKnownByItsFirstCall() {
        rpc.serverSetup = server -> server.executor(task -> executor().execute(task));
        start(() -> {});
        Spi.of(rpc.resources).wiring().noteServerExecutor(ServerExecutor.OWN);

        assertServed(call(1));

        assertThat(figures().reason()).isNull();
    }

    @Test
    void theSettingFollowsEnabledOnlyAtStartup() {
        assertThat(wanted(Settings.builder())).isFalse();
        assertThat(wanted(Settings.builder().batching(batching -> batching.enabled(true))))
                .isTrue();
        assertThat(wanted(Settings.builder()
                        .batching(batching -> batching.enabled(true).calls(false))))
                .isFalse();

        rpc.start();
        Configuration live = Spi.of(rpc.resources).configuration();
        live.change(
                Settings.builder().batching(batching -> batching.enabled(true)).build());

        assertThat(Spi.of(rpc.resources).wiring().batchesCalls()).isFalse();
        assertThat(figures().reason()).endsWith("takes a restart");
        assertThatThrownBy(() -> live.change(Settings.builder()
                        .batching(batching -> batching.calls(true))
                        .build()))
                .hasMessageContaining("restart to change batching.calls");
    }

    private static boolean wanted(Settings.Builder settings) {
        return BatchingSettings.of(settings.build()).calls();
    }

    @Test
    void switchedOffResourcesGiveAnExecutorThatDoesNotBatch() {
        rpc.resources = new DefaultRpcResources(Settings.DEFAULTS.switchedOff(), new JvmClocks());
        startBatched(() -> {});

        assertServed(call(3));

        assertThat(figures()).isEqualTo(new BatchingSnapshot.Calls("off", "batching.calls is off", 0, 0, null));
    }

    @Test
    void threadsInheritTheirClassLoaderAsStocksDo() {
        rpc.start();
        var loader = new ClassLoader() {};
        var seen = new CompletableFuture<ClassLoader>();
        var submitter = new Thread(() ->
                executor().execute(() -> seen.complete(Thread.currentThread().getContextClassLoader())));
        submitter.setContextClassLoader(loader);

        submitter.start();

        assertThat(seen).succeedsWithin(Duration.ofMinutes(1)).isSameAs(loader);
    }

    @Test
    void aServerOutlivesTheResourcesAndIdleThreadsThenEnd() {
        startBatched(() -> {});
        assertServed(call(3));

        rpc.resources.close();

        assertServed(call(3));
        eventually(() -> threads.stream().noneMatch(Thread::isAlive));
    }
}
