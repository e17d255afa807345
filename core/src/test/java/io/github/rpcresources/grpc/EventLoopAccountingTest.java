package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Transport;
import io.grpc.Metadata;
import io.grpc.Status;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Also covers {@code TrafficCounters} and {@link ClientTransportAccounting}. */
class EventLoopAccountingTest {
    @RegisterExtension
    final Loopback rpc = new Loopback();

    @ParameterizedTest
    @EnumSource(names = {"NETTY", "SHADED"})
    void eventLoopsAreFoundAndSharedOutByLoad(Transport transport) {
        rpc.transport = transport;
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {}))
                .serve(Rpc.DOWNLOAD, Rpc.afterHalfClose(call -> {
                    call.sendHeaders(new Metadata());
                    Rpc.upTo(2000).forEach(i -> call.sendMessage(Rpc.numbered(i, 1000)));
                    call.close(Status.OK, new Metadata());
                }))
                .start();

        assertThat(rpc.call(Rpc.DOWNLOAD).code()).isEqualTo(Status.Code.OK);
        eventually(() -> rpc.figures(Rpc.DOWNLOAD).estimatedTransportSeconds() > 0);

        CpuSnapshot cpu = rpc.resources.snapshot().cpu();
        assertThat(cpu.transportThreads()).hasSizeGreaterThanOrEqualTo(2).allSatisfy(thread -> {
            assertThat(thread.name()).contains("ELG");
            assertThat(thread.utilization()).isBetween(0.0, 1.0);
        });
        assertThat(rpc.figures(Rpc.UNARY).estimatedTransportSeconds()).isZero();
        assertThat(rpc.figures(Rpc.DOWNLOAD).estimatedTransportSeconds())
                .isLessThanOrEqualTo(rpc.resources.snapshot().cpu().transportSeconds());
    }

    @Test
    void theInProcessTransportHasNoEventLoops() {
        rpc.transport = Transport.IN_PROCESS;
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {})).start();

        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);
        assertThat(rpc.resources.snapshot().cpu().transportThreads()).isEmpty();
    }
}
