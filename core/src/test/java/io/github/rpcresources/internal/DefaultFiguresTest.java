package io.github.rpcresources.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.spi.Figures;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.RecordingExporter;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Transport;
import io.github.rpcresources.testing.Work;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.protobuf.services.HealthStatusManager;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DefaultFiguresTest {

    private static final String UNARY = Rpc.UNARY.getFullMethodName();
    private static final String TAGS = "{rpc.method=Unary, rpc.service=test.Service}";

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private Figures figures() {
        return Spi.of(rpc.resources).figures();
    }

    @Test
    void aMethodsMetersAndTotalsAgreeWithItsSnapshot() {
        rpc.resources = rpc.settings.build();
        var exporter = RecordingExporter.of(rpc.resources);
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> Work.spin(Duration.ofMillis(2))))
                .start();

        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);

        eventually(() -> {
            MethodSnapshot method = rpc.settledFigures(Rpc.UNARY);
            assertThat(exporter.value("method.calls" + TAGS)).isOne();
            assertThat(exporter.value("method.messages" + TAGS)).isEqualTo(2);
            assertThat(exporter.value("method.cpu" + TAGS))
                    .isGreaterThanOrEqualTo(0.002)
                    .isEqualTo(method.cpuSeconds())
                    .isEqualTo(exporter.value("cpu.billed{owner=method}"));
            assertThat(exporter.histogramOf("method.call.cpu" + TAGS).total().sum())
                    .isBetween(0.002, method.cpuSeconds());
            assertThat(figures().totals())
                    .containsExactly(new Figures.Totals(
                            UNARY, 1, 0, 0, Math.round(method.cpuSeconds() * 1e9), method.allocatedBytes()));
        });
    }

    @Test
    void aCallIsUnderWayUntilItHasEnded() {
        var release = new CountDownLatch(1);
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> Work.waitFor(release))).start();

        rpc.call(Rpc.UNARY);
        eventually(() -> assertThat(figures().underWay()).containsEntry(UNARY, 1L));

        release.countDown();
        eventually(() -> assertThat(figures().underWay().values()).containsOnly(0L));
    }

    @Test
    void everyComponentOfTheSnapshotIsASection() {
        rpc.resources = rpc.settings.build();

        assertThat(ResourcesSnapshot.class.getRecordComponents())
                .allSatisfy(component ->
                        assertThat(figures().section(component.getName())).containsInstanceOf(component.getType()));
        assertThat(figures().section("history")).containsInstanceOf(List.class);
        assertThat(figures().section("nonsense")).isEmpty();
        assertThat(figures().method("no.Such/Method")).isEmpty();
    }

    @Test
    void histogramsWaitForAMethodsFirstCallAndHealthChecksGetNone() {
        rpc.serverSetup = server -> server.addService(new HealthStatusManager().getHealthService());
        List<MethodDescriptor<byte[], byte[]>> methods = serve(3);
        var exporter = RecordingExporter.of(rpc.resources);
        var unused = HealthGrpc.newBlockingStub(rpc.channel).check(HealthCheckRequest.getDefaultInstance());
        assertThat(exporter.ids().keySet())
                .filteredOn(key -> key.startsWith("method.calls{"))
                .hasSize(4);
        assertThat(exporter.histogramsNamed("method.wait")).isEmpty();

        rpc.call(methods.get(0)).code();
        rpc.call(methods.get(0)).code();

        assertThat(exporter.histogramsNamed("method.call.cpu")).hasSize(1);
        assertThat(exporter.histogramsNamed("method.wait"))
                .singleElement()
                .matches(waits -> waits.total().count() == 2);
    }

    @Test
    void methodCalledBeforeExportingHasHistograms() {
        rpc.transport = Transport.IN_PROCESS;
        assertThat(serve(250)).allMatch(method -> rpc.call(method).status().isOk());

        assertThat(RecordingExporter.of(rpc.resources).histogramsNamed("method.wait"))
                .hasSize(250);
    }

    private List<MethodDescriptor<byte[], byte[]>> serve(int count) {
        List<MethodDescriptor<byte[], byte[]>> methods = IntStream.range(0, count)
                .mapToObj(i -> Rpc.method("M" + i, MethodDescriptor.MethodType.UNARY))
                .toList();
        methods.forEach(method -> rpc.serve(method, Rpc.answering(() -> {})));
        rpc.start();
        return methods;
    }
}
