package io.github.rpcresources.advice;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.Slot;
import io.github.rpcresources.slots.SlotPool;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Advice as it comes out of a running engine. */
class AdvisorLiveTest {
    @RegisterExtension
    final Loopback rpc = new Loopback();

    private List<Advice> advice() {
        return rpc.resources.snapshot().advice();
    }

    /** Streams until the advice on the stream is read while the last minute's rate is well past chatty. */
    private List<Advice> adviceOnAChattyStream(String compression) {
        long start = System.nanoTime();
        rpc.serve(Rpc.DOWNLOAD, Rpc.afterHalfClose(call -> {
                    call.setCompression(compression);
                    call.sendHeaders(new Metadata());
                    Rpc.upTo(2000).forEach(i -> call.sendMessage(Rpc.numbered(i)));
                    call.close(Status.OK, new Metadata());
                }))
                .start();
        AtomicReference<List<Advice>> advice = new AtomicReference<>();
        eventually(() -> {
            assertThat(rpc.call(Rpc.DOWNLOAD).code()).isEqualTo(Status.Code.OK);
            advice.set(adviceOnTheStream());
            return (double) rpc.figures(Rpc.DOWNLOAD).messages()
                    > 2000 * Math.max(1, (double) (System.nanoTime() - start) / 1e9);
        });
        return advice.get();
    }

    private List<Advice> adviceOnTheStream() {
        return advice().stream()
                .filter(advice -> advice.subject().equals("test.Service/Download"))
                .toList();
    }

    @Test
    void aChattyStreamIsToldToBatch() {
        assertThat(adviceOnAChattyStream("identity")).singleElement().asString().contains("batching.enabled=true");
    }

    @Test
    void aChattyStreamThatIsBatchedIsLeftAlone() {
        rpc.settings.batching(batching -> batching.enabled(true));

        assertThat(adviceOnAChattyStream("identity")).isEmpty();
    }

    @Test
    void aChattyStreamThatOptedOutIsLeftAlone() {
        rpc.settings.method("test.Service/Download", method -> method.batching(false));

        assertThat(adviceOnAChattyStream("identity")).isEmpty();
    }

    @Test
    void aChattyStreamThatBatchingSkipsIsToldWhy() {
        rpc.settings.batching(batching -> batching.enabled(true));

        assertThat(adviceOnAChattyStream("gzip")).singleElement().asString().contains("the call is compressed");
    }

    @Test
    void aMatchForAClientsStreamFitsOnceThatIsCalledEvenIfItIsNotBatched() {
        rpc.settings
                .batching(batching -> batching.enabled(true))
                .method("test.Service/Remote", method -> method.batching(false));
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {})).start();
        GrpcResources.of(rpc.resources).checkSettings(rpc.server);
        assertThat(advice()).extracting(Advice::subject).containsExactly("test.Service/Remote");

        rpc.call(Rpc.method("Remote", MethodType.SERVER_STREAMING)).code();

        assertThat(advice()).isEmpty();
    }

    @Test
    void aMisspeltMatchIsNamedInAnAppThatOnlyCalls() {
        rpc.settings.method("test.Service/Downlaod", method -> method.batching(true));
        rpc.start();
        assertThat(advice()).isEmpty();

        rpc.call(Rpc.DOWNLOAD).code();

        assertThat(advice()).singleElement().asString().contains("Downlaod", "nearest name is test.Service/Download");
    }

    @Test
    void theSamplerNoticesSaturationAndWithholdsAHigherLimit() {
        FakeClocks clocks = new FakeClocks();
        clocks.setAvailableCores(1);
        rpc.useDefaultsOn(clocks);
        SlotPool db = rpc.resources.slots().pool("db", 1);
        try (Slot held = db.tryAcquire(Priority.NORMAL).orElseThrow()) {
            Rpc.upTo(200).forEach(i -> db.tryAcquire(Priority.NORMAL));
        }
        assertThat(advice()).singleElement().asString().contains("Set the limit");

        clocks.work(Duration.ofSeconds(10));

        eventually(() -> assertThat(advice()).singleElement().asString().contains("CPU is saturated"));
    }
}
