package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.executor.TaskGroup;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.testing.CapturedWarnings;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Transport;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.MetadataUtils;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A server whose critical method runs a script, and whose other method notes the header that reaches it.
 *
 * <p>Covers {@link OriginHeader} and {@link GrpcResources}.
 */
class PropagationPriorityTest {
    private static final String HEADER = "x-priority";
    private static final MethodDescriptor<byte[], byte[]> FRONT = Rpc.method("Front", MethodType.UNARY);
    private static final MethodDescriptor<byte[], byte[]> EXEMPT = Rpc.method("Exempt", MethodType.UNARY);
    private static final MethodDescriptor<byte[], byte[]> BACK = Rpc.method("Back", MethodType.UNARY);
    private static final Executor NEW_THREAD = task -> new Thread(task).start();

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    private final List<ManagedChannel> channels = new ArrayList<>();
    private volatile Runnable script;

    @BeforeEach
    void setUp() {
        rpc.wiring = grpc -> grpc.withPriorityPropagation("X-Priority");
        rpc.settings
                .method(FRONT.getFullMethodName(), method -> method.priority(Priority.CRITICAL))
                .method(EXEMPT.getFullMethodName(), method -> method.slot(SlotMode.NONE))
                .executor(executor -> executor.group("chores", group -> group.priority(Priority.BACKGROUND)));
        rpc.serve(FRONT, Rpc.answering(() -> script.run()));
        rpc.serve(EXEMPT, Rpc.answering(() -> script.run()));
        rpc.serve(BACK, (call, headers) -> {
            heard.add(String.join(",", Objects.requireNonNullElse(headers.getAll(Rpc.key(HEADER)), List.of("none"))));
            return Rpc.answering(() -> {}).startCall(call, headers);
        });
    }

    @AfterEach
    void closeChannels() {
        channels.forEach(ManagedChannel::shutdownNow);
    }

    private void callBack() {
        callBack(rpc.channel, () -> {}).join();
    }

    /** The future completes once the callback for the close has run. */
    private static CompletableFuture<Void> callBack(Channel channel, Runnable onClose) {
        var closed = new CompletableFuture<Void>();
        ClientCall<byte[], byte[]> call = channel.newCall(BACK, CallOptions.DEFAULT);
        call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        onClose.run();
                        closed.complete(null);
                    }
                },
                new Metadata());
        call.request(1);
        call.sendMessage(Rpc.numbered(0));
        call.halfClose();
        return closed.orTimeout(60, TimeUnit.SECONDS);
    }

    private void callBackOn(Executor executor) {
        CompletableFuture.runAsync(this::callBack, executor).join();
    }

    private String nextHeard() throws InterruptedException {
        return heard.poll(60, TimeUnit.SECONDS);
    }

    private String heardFromCriticalCall(Runnable handler) throws InterruptedException {
        script = handler;
        assertThat(rpc.call(FRONT).code()).isEqualTo(Status.Code.OK);
        return nextHeard();
    }

    private TaskGroup chores() {
        return rpc.resources.executor().group("chores");
    }

    private Executor wrapped() {
        return rpc.resources.cpu().propagating(NEW_THREAD);
    }

    private ManagedChannel channelNamed(String name, GrpcResources grpc) {
        ManagedChannelBuilder<?> builder = NettyChannelBuilder.forAddress(
                        rpc.server.getListenSockets().get(0))
                .usePlaintext();
        grpc.install(builder, name);
        channels.add(builder.build());
        return channels.get(channels.size() - 1);
    }

    @ParameterizedTest
    @EnumSource
    void aHandlersCallCarriesItsPriorityAndOneMadeForNobodyCarriesNone(Transport transport) throws Exception {
        rpc.transport = transport;
        rpc.start();

        assertThat(heardFromCriticalCall(this::callBack)).isEqualTo("critical");
        callBack();
        assertThat(nextHeard()).isEqualTo("none");
    }

    @Test
    void nothingIsSentUnlessAskedFor() throws Exception {
        rpc.wiring = grpc -> grpc.withPriorityHeader(HEADER);
        rpc.start();

        assertThat(heardFromCriticalCall(this::callBack)).isEqualTo("none");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void priorityFollowsWorkThatIsHandedOnEvenFromAScope(boolean accounting) throws Exception {
        rpc.settings.cpu(cpu -> cpu.enabled(accounting));
        rpc.start();

        for (Executor executor :
                List.of(Runnable::run, wrapped(), chores(), Context.currentContextExecutor(NEW_THREAD))) {
            assertThat(heardFromCriticalCall(() -> callBackOn(executor))).isEqualTo("critical");
            assertThat(heardFromCriticalCall(() -> {
                        try (CpuScope unused = rpc.resources.cpu().open("pricing")) {
                            callBackOn(executor);
                        }
                    }))
                    .isEqualTo("critical");
        }
        assertThat(heardFromCriticalCall(() -> callBackOn(NEW_THREAD))).isEqualTo("none");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTasksPriorityFollowsItsCallbacksAndWrappedExecutors(boolean accounting) throws Exception {
        rpc.settings.cpu(cpu -> cpu.enabled(accounting));
        rpc.start();

        Runnable thenTwoMore = () -> {
            callBack();
            callBackOn(wrapped());
        };
        chores().submit(() -> callBack(rpc.channel, thenTwoMore).join()).get();
        chores().withPriority(Priority.HIGH).submit(() -> callBackOn(wrapped())).get();
        callBack(rpc.channel, thenTwoMore).join();

        assertThat(heard).containsExactly("background", "background", "background", "high", "none", "none", "none");
    }

    @Test
    void aTaskThatOutlivesItsCallGoesBackToItsOwnPriority() throws Exception {
        rpc.start();
        var callEnded = new CompletableFuture<Void>();
        script = () -> chores().execute(() -> {
            callEnded.join();
            callBack();
        });

        assertThat(rpc.call(FRONT).code()).isEqualTo(Status.Code.OK);
        rpc.settledFigures(FRONT);
        callEnded.complete(null);

        assertThat(nextHeard()).isEqualTo("background");
    }

    @Test
    void theAppsOwnHeaderWinsWhetherItsInterceptorIsInsideOrOutsideOurs() throws Exception {
        rpc.channelSetup =
                builder -> builder.intercept(MetadataUtils.newAttachHeadersInterceptor(Rpc.header(HEADER, "low")));
        rpc.start();
        Channel bare = channelNamed("bare", rpc.wiring.apply(GrpcResources.of(rpc.resources)));

        assertThat(heardFromCriticalCall(this::callBack)).isEqualTo("low");
        assertThat(heardFromCriticalCall(() -> new Exchange(bare, BACK, CallOptions.DEFAULT, Rpc.header(HEADER, "high"))
                        .reading()
                        .halfClose()
                        .status()))
                .isEqualTo("high");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anIncomingPriorityIsSentOnOnlyIfTheServerAcceptsIt(boolean accepts) throws Exception {
        rpc.wiring = grpc -> (accepts ? grpc.withPriorityHeader(HEADER) : grpc).withPriorityPropagation(HEADER);
        rpc.start();
        script = this::callBack;

        rpc.call(FRONT, CallOptions.DEFAULT, Rpc.header(HEADER, "low")).status();
        rpc.call(EXEMPT, CallOptions.DEFAULT, Rpc.header(HEADER, "high")).status();

        assertThat(List.copyOf(heard)).isEqualTo(accepts ? List.of("low", "high") : List.of("critical", "none"));
    }

    @Test
    void aCallOrTaskThatWasGivenNoPrioritySendsNoneAndOneGivenNormalSendsThat() throws Exception {
        rpc.wiring = grpc -> grpc.withPriorityHeader(HEADER)
                .withPriorityResolver((call, headers, configured) -> configured)
                .withPriorityPropagation(HEADER);
        rpc.settings.executor(executor -> executor.group("plain", group -> {}));
        rpc.start();
        TaskGroup plain = rpc.resources.executor().group("plain");
        script = () -> callBackOn(chores());

        rpc.call(EXEMPT).status();
        rpc.call(EXEMPT, CallOptions.DEFAULT, Rpc.header(HEADER, "nonsense")).status();
        callBackOn(plain);
        rpc.call(EXEMPT, CallOptions.DEFAULT, Rpc.header(HEADER, "normal")).status();
        callBackOn(plain.withPriority(Priority.NORMAL));

        assertThat(heard).containsExactly("none", "none", "none", "normal", "normal");
    }

    @Test
    void anExceptedChannelSendsNothingButItsCallbacksKeepThePriority() throws Exception {
        rpc.start();
        Channel partner =
                channelNamed("partner", GrpcResources.of(rpc.resources).withPriorityPropagation(HEADER, " Partner"));

        chores().submit(() -> callBack(partner, this::callBack).join()).get();

        assertThat(heard).containsExactly("none", "background");
    }

    @Test
    void settingsThatFitNoChannelAreLoggedAndAdvisedUntilOneComes() {
        rpc.wiring = grpc -> grpc.withPriorityPropagation(HEADER, "partner");
        rpc.wiresClient = false;
        rpc.start();
        GrpcResources grpc = rpc.wiring.apply(GrpcResources.of(rpc.resources));

        try (var warnings = new CapturedWarnings(RpcResources.class.getName())) {
            grpc.checkSettings(rpc.server);
            assertThat(warnings.messages())
                    .satisfiesExactly(
                            first -> assertThat(first).contains("no channel has been wired"),
                            second -> assertThat(second).contains("names 'partner'"));
        }
        channelNamed("partners", grpc);
        assertThat(rpc.resources.snapshot().advice()).singleElement().satisfies(advice -> {
            assertThat(advice.subject()).endsWith("propagate-except");
            assertThat(advice.suggestion()).contains("partners");
        });
        channelNamed("partner", grpc);
        eventually(() -> assertThat(rpc.resources.snapshot().advice())
                .map(Advice::finding)
                .isEmpty());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "x priority", "x-rank-bin", ":path", "grpc-timeout", "Content-Type", "te", "true"})
    void aHeaderThatCannotBeSentIsRefused(String header) {
        rpc.start();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> GrpcResources.of(rpc.resources).withPriorityPropagation(header))
                .withMessageContaining("such as x-");
    }
}
