package io.github.rpcresources.advice;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.slots.RefusalCount;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.CallOptions;
import io.grpc.Status;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a running server says of its refusals: which key refused, and whose doing it was. */
class RefusalsLiveTest {
    private static final int BYTES_A_CALL = 1 << 20;
    private static final String OWN_LIMIT = "methods.[" + Rpc.SERVICE + "/*].limit";

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final CountDownLatch release = new CountDownLatch(1);
    private volatile boolean holds;
    private volatile byte[] garbage;

    @AfterEach
    void letGo() {
        release.countDown();
    }

    private void start() {
        rpc.settings.cpu(cpu -> cpu.callerHeader("x-tenant")).slots(slots -> slots.queueCapacity(0));
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {
                    garbage = new byte[BYTES_A_CALL];
                    if (holds) {
                        Work.waitFor(release);
                    }
                }))
                .start();
    }

    private Exchange callAs(String caller) {
        return rpc.call(Rpc.UNARY, CallOptions.DEFAULT, Rpc.header("x-tenant", caller));
    }

    private void serve(String caller, int calls) {
        for (int i = 0; i < calls; i++) {
            assertThat(callAs(caller).code()).isEqualTo(Status.Code.OK);
            eventually(() -> rpc.pool().inUse() == 0);
        }
    }

    private void floodAs(String caller, int calls) {
        holds = true;
        callAs(caller);
        eventually(() -> rpc.pool().inUse() == 1);
        for (int i = 0; i < calls; i++) {
            assertThat(callAs(caller).code()).isNotEqualTo(Status.Code.OK);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "none, 1, " + OWN_LIMIT,
        "adaptive, 1, " + OWN_LIMIT,
        "4, 1, " + OWN_LIMIT,
        "1, 4, slots.limit",
        "1, 1, slots.limit"
    })
    void theMethodThePoolAndTheAdviceNameTheSameKey(String poolLimit, int methodLimit, String key) {
        rpc.settings.method("a.Idle/*", method -> method.limit(50));
        rpc.settings.method(Rpc.SERVICE + "/*", method -> method.limit(methodLimit));
        switch (poolLimit) {
            case "none" -> rpc.settings.slots(slots -> slots.unlimited());
            case "adaptive" -> rpc.settings.slots(slots -> slots.adaptiveLimit());
            default -> rpc.settings.slots(slots -> slots.limit(Integer.parseInt(poolLimit)));
        }
        start();

        floodAs("scraper", 5);

        assertThat(rpc.figures(Rpc.UNARY).refusals())
                .extracting(RefusalCount::key)
                .containsOnly(key);
        assertThat(rpc.pool().refusals()).isEqualTo(rpc.figures(Rpc.UNARY).refusals());
        assertThat(rpc.resources.snapshot().verdict().text()).contains("rpc-resources." + key);
    }

    @Test
    void aCapsRefusalsNameItsKeyAndAreNotThePools() {
        rpc.settings.caller("free", caller -> caller.callsPerSecond(0.001));
        start();

        eventually(() -> callAs("free").code() == Status.Code.RESOURCE_EXHAUSTED);

        assertThat(rpc.figures(Rpc.UNARY).refusals())
                .containsExactly(
                        new RefusalCount(RefusalReason.CALLS_PER_SECOND, "callers.[free].calls-per-second", 1));
        assertThat(rpc.pool().refusals()).isEmpty();
    }

    @Test
    void aCallerUnderTheCapOfAllTheRestShowsItAndIsOfferedNoEntry() {
        rpc.settings.caller("other", caller -> caller.callsPerSecond(200));
        start();
        serve("web", 3);

        assertThat(rpc.resources.snapshot().cpu().callers())
                .filteredOn(caller -> caller.name().equals("web"))
                .singleElement()
                .satisfies(web -> {
                    assertThat(web.callsPerSecondLimit()).isEqualTo(200);
                    assertThat(web.entry()).isNull();
                });
    }

    @Test
    void theFlooderIsHeavyAndNotTheMainCustomer() {
        rpc.settings.slots(slots -> slots.limit(1).fairShare(true));
        start();
        serve("web", 100);
        assertThat(rpc.resources.snapshot().cpu().callers()).noneMatch(CpuSnapshot.Caller::heavy);

        floodAs("scraper", 20);
        assertThat(callAs("web").code()).isNotEqualTo(Status.Code.OK);

        assertThat(rpc.resources.snapshot().cpu().callers())
                .filteredOn(CpuSnapshot.Caller::heavy)
                .extracting(CpuSnapshot.Caller::name)
                .containsExactly("scraper");
        assertThat(rpc.resources.snapshot().advice())
                .filteredOn(advice -> advice.level() == Advice.Level.URGENT)
                .singleElement()
                .satisfies(advice -> {
                    assertThat(advice.subject()).isEqualTo("caller scraper");
                    assertThat(advice.settings())
                            .containsOnlyKeys("callers.scraper.match", "callers.scraper.calls-per-second");
                });
    }

    @Test
    void refusedCallsDoNotThinOutWhatACallAllocates() {
        rpc.settings.slots(slots -> slots.limit(1));
        start();
        serve("web", 3);
        double before = rpc.settledFigures(Rpc.UNARY).allocatedBytesPerCall();

        floodAs("scraper", 50);

        assertThat(before).isGreaterThan(garbage.length);
        assertThat(rpc.figures(Rpc.UNARY).allocatedBytesPerCall()).isEqualTo(before);
    }
}
