package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static io.github.rpcresources.testing.Rpc.DOWNLOAD;
import static io.github.rpcresources.testing.Rpc.UNARY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.policy.SlotMode;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Transport;
import io.grpc.Context;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Covers {@link SlotHolders}. */
class SlotModeTest {
    @RegisterExtension
    final Loopback rpc = new Loopback();

    /** The calls whose handlers have handed their work to another thread. */
    private final BlockingQueue<ServerCall<byte[], byte[]>> atWork = new LinkedBlockingQueue<>();

    private void start(MethodDescriptor<byte[], byte[]> method, SlotMode mode) {
        rpc.settings.method(method.getFullMethodName(), options -> options.slot(mode));
        rpc.serve(method, Rpc.afterHalfClose(atWork::add)).start();
    }

    private List<Exchange> call(MethodDescriptor<byte[], byte[]> method, int count) {
        return Stream.generate(() -> rpc.call(method)).limit(count).toList();
    }

    private boolean advisesUntilClosed() {
        return rpc.resources.snapshot().advice().stream()
                .map(Advice::suggestion)
                .anyMatch(text -> text.contains("slot: until-closed") && text.contains("slots.abandon-after"));
    }

    @BeforeEach
    void allowFourAtOnce() {
        rpc.settings.slots(
                slots -> slots.limit(4).maxWait(Duration.ofMinutes(1)).abandonAfter(Duration.ofMinutes(1)));
    }

    @ParameterizedTest
    @EnumSource(names = "UNKNOWN", mode = EnumSource.Mode.EXCLUDE)
    void untilClosedHoldsTheSlotOfAnyKindOfCallUntilItsHandlerClosesIt(MethodType type) {
        var method = Rpc.ofType(type);
        start(method, SlotMode.UNTIL_CLOSED);

        List<Exchange> calls = call(method, 30);

        for (int left = 30; left > 0; left--) {
            int waiting = Math.max(0, left - 4);
            int working = left - waiting;
            eventually(() -> rpc.pool().waiting() == waiting && atWork.size() == working);
            Rpc.answer(atWork.remove());
        }
        assertThat(calls).extracting(Exchange::code).containsOnly(Status.Code.OK);
        eventually(() -> rpc.pool().inUse() == 0);
        assertThat(advisesUntilClosed()).isFalse();
    }

    @Test
    void anAsyncHandlerThatAnswersInTimeGetsNoAdvice() {
        rpc.transport = Transport.IN_PROCESS;
        start(UNARY, SlotMode.AUTO);

        for (int i = 0; i < 40; i++) {
            Exchange call = rpc.call(UNARY);
            eventually(() -> atWork.size() == 1);
            Rpc.answer(atWork.remove());
            assertThat(call.code()).isEqualTo(Status.Code.OK);
        }

        assertThat(advisesUntilClosed()).isFalse();
    }

    @Test
    void untilClosedKeepsTheSlotsOfCancelledCallsWhileTheirHandlersWork() {
        start(UNARY, SlotMode.UNTIL_CLOSED);
        List<Exchange> calls = call(UNARY, 4);
        eventually(() -> atWork.size() == 4);

        calls.forEach(Exchange::cancel);
        rpc.settledFigures(UNARY);
        rpc.call(UNARY);

        eventually(() -> rpc.pool().waiting() == 1);
        assertThat(rpc.pool().inUse()).isEqualTo(4);
        Rpc.answer(atWork.remove());
        eventually(() -> rpc.pool().waiting() == 0 && atWork.size() == 4);
    }

    @Test
    void aCancelledCallThatIsNeverClosedIsAbandonedAndALateCloseReturnsNothingTwice() {
        rpc.settings.slots(slots -> slots.abandonAfter(Duration.ofMillis(50)));
        start(UNARY, SlotMode.UNTIL_CLOSED);
        List<Exchange> calls = call(UNARY, 4);
        eventually(() -> atWork.size() == 4);

        calls.subList(0, 3).forEach(Exchange::cancel);

        eventually(() -> rpc.pool().inUse() == 1);
        atWork.stream().filter(ServerCall::isCancelled).forEach(Rpc::answer);
        assertThat(rpc.pool().inUse()).isOne();
    }

    @Test
    void aHandlerThatThrowsGivesItsSlotBackAtOnce() {
        Logger grpcLog = Logger.getLogger("io.grpc");
        Level usual = grpcLog.getLevel();
        grpcLog.setLevel(Level.OFF);
        rpc.settings.method(UNARY.getFullMethodName(), options -> options.slot(SlotMode.UNTIL_CLOSED));
        rpc.serve(UNARY, Rpc.answering(() -> {
                    throw new IllegalStateException("planted");
                }))
                .start();

        assertThat(call(UNARY, 6)).extracting(Exchange::code).containsOnly(Status.Code.UNKNOWN);

        eventually(() -> rpc.pool().inUse() == 0);
        grpcLog.setLevel(usual);
    }

    @Test
    void noneTakesNoSlot() {
        start(UNARY, SlotMode.NONE);

        call(UNARY, 10);

        eventually(() -> atWork.size() == 10);
        assertThat(rpc.pool().arrivals()).isZero();
    }

    @Test
    void noneTogetherWithALimitIsAnError() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> rpc.settings
                        .method("a.B/C", method -> method.limit(2).slot(SlotMode.NONE))
                        .build())
                .withMessageContainingAll("a.B/C", "limit", "none");
    }

    @Test
    void unaryHandlersThatWorkOnAfterACancelGetAdvice() {
        start(UNARY, SlotMode.AUTO);
        for (int i = 1; i <= 25; i++) {
            Exchange call = rpc.call(UNARY);
            int started = i;
            eventually(() -> atWork.size() == started);
            call.cancel();
        }
        rpc.settledFigures(UNARY);
        assertThat(advisesUntilClosed()).isFalse();

        atWork.forEach(Rpc::answer);

        assertThat(advisesUntilClosed()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void streamsWhoseWorkPilesUpPastTheLimitGetAdvice(boolean clientsGiveUp) {
        start(DOWNLOAD, SlotMode.AUTO);
        List<Exchange> calls = call(DOWNLOAD, 60);
        eventually(() -> atWork.size() == 60 && rpc.pool().inUse() == 0);

        if (clientsGiveUp) {
            calls.forEach(Exchange::cancel);
        } else {
            atWork.forEach(Rpc::answer);
        }

        rpc.settledFigures(DOWNLOAD);
        assertThat(advisesUntilClosed()).isTrue();
    }

    @Test
    void asyncStreamsThatStayWithinTheLimitGetNoAdvice() throws InterruptedException {
        start(DOWNLOAD, SlotMode.AUTO);

        for (int i = 0; i < 30; i++) {
            Exchange call = rpc.call(DOWNLOAD);
            Rpc.answer(atWork.take());
            assertThat(call.code()).isEqualTo(Status.Code.OK);
            rpc.settledFigures(DOWNLOAD);
        }

        assertThat(advisesUntilClosed()).isFalse();
    }

    @Test
    void anInProcessCallMadeForAHolderTakesNoSecondSlot() {
        var outer = Rpc.method("Outer", MethodType.UNARY);
        var middle = Rpc.method("Middle", MethodType.UNARY);
        AtomicInteger inUse = new AtomicInteger();
        rpc.transport = Transport.IN_PROCESS;
        rpc.settings.slots(slots -> slots.limit(1).queueCapacity(0));
        rpc.serve(outer, forwardingTo(middle))
                .serve(middle, forwardingTo(UNARY))
                .serve(UNARY, Rpc.answering(() -> inUse.set(rpc.pool().inUse())))
                .start();

        assertThat(rpc.call(outer).code()).isEqualTo(Status.Code.OK);
        assertThat(inUse).hasValue(1);
    }

    private ServerCallHandler<byte[], byte[]> forwardingTo(MethodDescriptor<byte[], byte[]> method) {
        return Rpc.answering(() -> assertThat(rpc.call(method).code()).isEqualTo(Status.Code.OK));
    }

    @Test
    void anInProcessCallInTheContextOfACallThatHasNoSlotTakesItsOwn() {
        CompletableFuture<Context> context = new CompletableFuture<>();
        rpc.transport = Transport.IN_PROCESS;
        rpc.serve(DOWNLOAD, Rpc.afterHalfClose(call -> context.complete(Context.current())));
        start(UNARY, SlotMode.AUTO);
        rpc.call(DOWNLOAD);
        eventually(() -> context.isDone() && rpc.pool().inUse() == 0);

        context.join().run(() -> rpc.call(UNARY));

        eventually(() -> atWork.size() == 1 && rpc.pool().inUse() == 1);
    }
}
