package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.CallOptions;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RpcFailuresTest {
    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final CountDownLatch arrived = new CountDownLatch(1);

    private void expectFailure(String status, boolean isFinding) {
        eventually(() -> assertThat(rpc.figures(Rpc.UNARY).failedByStatus()).isEqualTo(Map.of(status, 1L)));
        MethodSnapshot figures = rpc.settledFigures(Rpc.UNARY);
        assertThat(List.of(figures.failed(), figures.durationMicros().count())).containsOnly(1L);
        assertThat(rpc.resources.snapshot().advice().stream()
                        .anyMatch(advice -> advice.finding().contains("calls failed")))
                .isEqualTo(isFinding);
    }

    @CanIgnoreReturnValue
    private Exchange unanswered(CallOptions options) {
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> arrived.countDown())).start();
        rpc.roundTrip();
        Exchange exchange = rpc.call(Rpc.UNARY, options, new Metadata());
        Work.waitFor(arrived);
        return exchange;
    }

    @ParameterizedTest
    @CsvSource({"NOT_FOUND,false", "PERMISSION_DENIED,false", "INTERNAL,true", "UNAVAILABLE,true"})
    void theAppsOwnStatusIsCountedAndOnlyAServersFaultIsAFinding(Status.Code code, boolean isFinding) {
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> call.close(code.toStatus(), new Metadata())))
                .start();
        rpc.call(Rpc.UNARY);

        expectFailure(code.name(), isFinding);
    }

    @Test
    void aThrowIsUnknown() {
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {
                    throw new IllegalStateException("planted");
                }))
                .start();
        rpc.call(Rpc.UNARY);

        expectFailure("UNKNOWN", true);
    }

    @Test
    void aCancelLongBeforeTheDeadlineIsTheClients() {
        unanswered(CallOptions.DEFAULT.withDeadlineAfter(1, TimeUnit.HOURS)).cancel();

        expectFailure("CANCELLED", false);
    }

    @Test
    void aLostConnectionIsACancel() {
        unanswered(CallOptions.DEFAULT);
        rpc.channel.shutdownNow();

        expectFailure("CANCELLED", false);
    }

    @Test
    void aClientThatGivesUpAtItsDeadlineHasMissedIt() {
        unanswered(CallOptions.DEFAULT.withDeadlineAfter(2, TimeUnit.SECONDS));

        expectFailure("DEADLINE_EXCEEDED", true);
    }

    @Test
    void aMethodsTimeoutCountsUnderTheStatusThatItSent() {
        rpc.settings.method("test.Service/Unary", method -> method.timeout(ofMillis(50)));
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> {})).start();
        rpc.call(Rpc.UNARY);

        expectFailure("DEADLINE_EXCEEDED", true);
    }

    @Test
    void aRefusalIsNeitherAFailureNorADuration() {
        rpc.settings.slots(slots -> slots.limit(1).queueCapacity(0));
        unanswered(CallOptions.DEFAULT);

        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);

        eventually(() -> rpc.figures(Rpc.UNARY).inFlight() == 1);
        MethodSnapshot figures = rpc.figures(Rpc.UNARY);
        assertThat(List.of(
                        figures.rejected(),
                        figures.failed(),
                        figures.durationMicros().count()))
                .containsExactly(1L, 0L, 0L);
    }
}
