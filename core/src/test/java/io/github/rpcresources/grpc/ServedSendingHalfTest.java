package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.spi.ControlException;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Export;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Transport;
import io.github.rpcresources.time.TimeKind;
import io.grpc.CallOptions;
import io.grpc.Status;
import io.grpc.stub.ServerCalls;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is shown of a slow reader with the defaults, and how its call is ended. It covers {@link SendQueue} and {@link EarlyTrailers}. */
class ServedSendingHalfTest {
    private static final long MB = 1 << 20;

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final Export export = Export.ofMegabytes(24);

    private CpuSnapshot.RunningCall theRunningCall() {
        eventually(
                () -> rpc.resources.snapshot().cpu().runningCalls().stream().anyMatch(call -> call.unsentBytes() > 0));
        return rpc.resources.snapshot().cpu().runningCalls().get(0);
    }

    private void assertEndsWithPartOfTheExport(Exchange download, Status.Code code, String reason) {
        eventually(() -> rpc.streams().unsentBytes() == 0);
        assertThat(rpc.settledFigures(Rpc.DOWNLOAD).failedByStatus()).isEqualTo(Map.of(code.name(), 1L));
        assertThat(download.reading().code()).isEqualTo(code);
        assertThat(download.status().getDescription()).contains(reason);
        assertThat(download.numbers())
                .hasSizeLessThan(export.messages)
                .isEqualTo(Rpc.upTo(download.numbers().size()));
        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
    }

    private void serveTheExport() {
        rpc.serve(Rpc.DOWNLOAD, export.handler())
                .serve(Rpc.UNARY, Rpc.answering(() -> {}))
                .start();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStalledReaderIsShownAndNamedAndLosesNothing(boolean batching) {
        rpc.settings
                .cpu(cpu -> cpu.callerHeader("x-tenant"))
                .batching(settings -> settings.enabled(batching))
                .streams(streams -> streams.memoryLimitBytes(MB).stallTimeout(Duration.ofMillis(100)));
        var small = new Export(24_000, 1024);
        rpc.serve(Rpc.DOWNLOAD, small.handler()).start();
        Exchange download = new Exchange(rpc.channel, Rpc.DOWNLOAD, CallOptions.DEFAULT, Rpc.header("x-tenant", "acme"))
                .send(Rpc.numbered(0))
                .halfClose();

        small.awaitReturn();
        eventually(() -> rpc.streams().stalled() == 1);

        ResourcesSnapshot seen = rpc.resources.snapshot();
        assertThat(seen.streams().unsentBytes()).isBetween(14 * MB, 24 * MB);
        assertThat(seen.methods()).singleElement().satisfies(method -> {
            assertThat(method.unsentBytes()).isEqualTo(seen.streams().unsentBytes());
            assertThat(method.stalledStreams()).isOne();
        });
        assertThat(seen.cpu().runningCalls())
                .extracting(call -> call.caller(), call -> call.state(), call -> call.stalled())
                .containsExactly(tuple("acme", TimeKind.READER, true));
        assertThat(seen.advice()).singleElement().satisfies(advice -> {
            assertThat(advice.finding()).contains("MB yet to read", "acme");
            assertThat(advice.settings()).isEqualTo(Map.of("streams.backpressure", "true"));
        });

        small.assertAllArrives(download);
        MethodSnapshot figures = rpc.settledFigures(Rpc.DOWNLOAD);
        assertThat(figures.failed()).isZero();
        assertThat(figures.durationMicros().max()).isGreaterThan(1_900_000);
        assertThat(figures.time()).containsKey(TimeKind.READER);
        assertThat(rpc.streams().unsentBytes()).isZero();
    }

    @ParameterizedTest
    @EnumSource(names = {"NETTY", "SHADED"})
    void aTimeoutEndsACallThatItsHandlerHasCompleted(Transport transport) {
        rpc.transport = transport;
        rpc.settings.method(Rpc.DOWNLOAD.getFullMethodName(), method -> method.timeout(Duration.ofMillis(1500)));
        serveTheExport();

        Exchange download = rpc.stall(Rpc.DOWNLOAD);
        export.awaitReturn();

        assertEndsWithPartOfTheExport(download, Status.Code.DEADLINE_EXCEEDED, "ran past its timeout");
        assertThat(rpc.figures(Rpc.DOWNLOAD).stopped()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCancelByIdEndsACallThatItsHandlerHasCompleted(boolean batching) throws ControlException {
        rpc.settings.batching(settings -> settings.enabled(batching));
        serveTheExport();
        Exchange download = rpc.stall(Rpc.DOWNLOAD);
        export.awaitReturn();

        Spi.of(rpc.resources).control().cancel(theRunningCall().id());

        assertEndsWithPartOfTheExport(download, Status.Code.CANCELLED, "cancelled by an operator");
        assertThat(rpc.resources.snapshot().cpu().runningCalls()).isEmpty();
    }

    @Test
    void aBidirectionalCallIsEndedWithItsReasonAndLeavesTheConnectionUsable() throws ControlException {
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {}))
                .serve(Rpc.CHAT, ServerCalls.asyncBidiStreamingCall(replies -> {
                    export.sendTo(replies);
                    return Rpc.ignoring();
                }))
                .start();
        Exchange beside = rpc.open(Rpc.UNARY).reading();
        Exchange chat = rpc.open(Rpc.CHAT);
        export.awaitReturn();

        Spi.of(rpc.resources).control().cancel(theRunningCall().id());

        eventually(() -> rpc.streams().unsentBytes() == 0);
        assertThat(chat.reading().status().getDescription()).contains("cancelled by an operator");
        assertThat(beside.send(Rpc.numbered(0)).halfClose().code()).isEqualTo(Status.Code.OK);
    }

    @Test
    void aClientThatLeavesBeforeTheLastByteCountsAsACancel() {
        serveTheExport();
        Exchange download = rpc.stall(Rpc.DOWNLOAD);
        export.awaitReturn();

        download.cancel();

        assertThat(rpc.settledFigures(Rpc.DOWNLOAD).failedByStatus()).isEqualTo(Map.of("CANCELLED", 1L));
        assertThat(rpc.streams().unsentBytes()).isZero();
    }

    @Test
    void aLargeSingleReplyCountsToo() {
        rpc.channelSetup = channel -> channel.maxInboundMessageSize(32 << 20);
        rpc.serve(Rpc.UNARY, ServerCalls.asyncUnaryCall((request, reply) -> {
                    reply.onNext(new byte[20 << 20]);
                    reply.onCompleted();
                }))
                .start();

        Exchange call = rpc.stall(Rpc.UNARY);

        eventually(() -> rpc.streams().unsentBytes() > 10 * MB);
        assertThat(call.reading().code()).isEqualTo(Status.Code.OK);
        assertThat(rpc.settledFigures(Rpc.UNARY).failed()).isZero();
    }

    @Test
    void aStreamInProcessIsUnmeasuredAndNotEmpty() {
        rpc.transport = Transport.IN_PROCESS;
        rpc.settings.streams(streams -> streams.backpressure(true).memoryLimitBytes(MB));
        serveTheExport();

        Exchange download = rpc.stall(Rpc.DOWNLOAD);
        export.awaitReturn();

        assertThat(rpc.figures(Rpc.DOWNLOAD).unsentBytes()).isNull();
        assertThat(rpc.streams().unmeasured()).isOne();
        export.assertAllArrives(download);
    }
}
