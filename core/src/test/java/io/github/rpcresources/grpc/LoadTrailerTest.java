package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.spi.LoadReport;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Orca;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Transport;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class LoadTrailerTest {
    @RegisterExtension
    final Loopback rpc = new Loopback();

    @BeforeEach
    void reportLoad() {
        rpc.settings.loadReports(true);
    }

    private static List<byte[]> reportsOf(Exchange call) {
        call.code();
        List<byte[]> reports = new ArrayList<>();
        requireNonNullElse(call.trailers().getAll(Orca.TRAILER), List.<byte[]>of())
                .forEach(reports::add);
        return reports;
    }

    private static Metadata with(byte[] report) {
        var trailers = new Metadata();
        trailers.put(Orca.TRAILER, report);
        return trailers;
    }

    @Test
    void nothingIsSentUnlessAskedFor() {
        rpc.settings.loadReports(false);
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {})).start();

        assertThat(reportsOf(rpc.call(Rpc.UNARY))).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void everyKindOfCallCarriesOneReportAndTheRateRises(Transport transport) {
        rpc.transport = transport;
        List<MethodDescriptor<byte[], byte[]>> methods = List.of(Rpc.UNARY, Rpc.UPLOAD, Rpc.DOWNLOAD, Rpc.CHAT);
        methods.forEach(method -> rpc.serve(method, Rpc.answering(() -> {})));
        rpc.start();

        methods.forEach(method -> assertThat(reportsOf(rpc.call(method))).hasSize(1));
        eventually(() -> Orca.parse(reportsOf(rpc.call(Rpc.UNARY)).get(0)).rate() > 2);
    }

    @Test
    void refusalsCarryAReportInWhichTheyAreErrorsAndTheSlotsAreFull() {
        rpc.settings.slots(slots -> slots.limit(1).queueCapacity(0));
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> {})).start();
        rpc.call(Rpc.UNARY);
        eventually(() -> rpc.pool().inUse() == 1);

        eventually(() -> {
            Exchange refused = rpc.call(Rpc.UNARY);
            assertThat(refused.code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
            Orca report = Orca.parse(reportsOf(refused).get(0));
            assertThat(report.errors()).isGreaterThan(1);
            assertThat(report.weight()).isLessThan(1);
            assertThat(report.utilization()).isGreaterThan(0.6);
        });
    }

    @Test
    void aCallThatIsStoppedCarriesAReport() {
        rpc.settings.method(Rpc.UNARY.getFullMethodName(), method -> method.timeout(Duration.ofMillis(20)));
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> {})).start();

        assertThat(reportsOf(rpc.call(Rpc.UNARY))).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHandlerThatThrowsEndsAsInStockAndStillReports(boolean limited) {
        if (limited) {
            rpc.settings.slots(slots -> slots.limit(4));
        }
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {
            throw new IllegalStateException("expected");
        }));
        rpc.serve(Rpc.CHAT, (call, headers) -> {
            throw Status.NOT_FOUND.asRuntimeException();
        });
        rpc.start();

        Exchange inCallback = rpc.call(Rpc.UNARY);
        Exchange atStart = rpc.call(Rpc.CHAT);

        assertThat(inCallback.code()).isEqualTo(Status.Code.UNKNOWN);
        assertThat(inCallback.status().getDescription()).isEqualTo("Application error processing RPC");
        assertThat(atStart.code()).isEqualTo(Status.Code.NOT_FOUND);
        assertThat(List.of(inCallback, atStart))
                .allMatch(call -> reportsOf(call).size() == 1);
        assertThat(rpc.settledFigures(Rpc.UNARY).failed()).isOne();
        eventually(() -> rpc.pool().inUse() == 0);
    }

    @Test
    void theAppsOwnReportWins() {
        byte[] own = {0x49, 0, 0, 0, 0, 0, 0, (byte) 0xe0, 0x3f};
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> call.close(Status.NOT_FOUND, with(own))));
        rpc.start();

        assertThat(reportsOf(rpc.call(Rpc.UNARY))).containsExactly(own);
    }

    @Test
    void anotherServersReportThatTheAppPassesOnIsReplacedAndTheAppsTrailersAreLeftAlone() {
        byte[] upstream = new LoadReport(77, 0, 1, 0).bytes();
        Metadata passedOn = with(upstream);
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> call.close(Status.NOT_FOUND, passedOn)));
        rpc.start();

        assertThat(reportsOf(rpc.call(Rpc.UNARY))).hasSize(1).doesNotContain(upstream);
        assertThat(passedOn.getAll(Orca.TRAILER)).containsExactly(upstream);
    }
}
