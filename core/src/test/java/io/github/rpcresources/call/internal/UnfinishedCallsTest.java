package io.github.rpcresources.call.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class UnfinishedCallsTest {
    private final TestCalls rig = new TestCalls(false);
    private final Plan plan = rig.calls.method("a.B/C", "unary");
    private final UnfinishedCalls unfinished = new UnfinishedCalls();

    private CallLife closedCall() {
        ActiveCall call = rig.calls.begin();
        call.serve(plan, SlotUse.WHOLE_CALL, null, reason -> {});
        call.life().close();
        unfinished.add(call.life());
        return call.life();
    }

    @Test
    void howeverManyCloseEachHasOneWholeTickForItsLastCallbackAndIsFinishedByTheNext() {
        var random = new Random(24);
        List<CallLife> fromTheTickBefore = List.of();

        for (int tick = 0; tick < 30; tick++) {
            List<CallLife> withNoLastCallback = new ArrayList<>();
            for (int i = random.nextInt(1500); i >= 0; i--) {
                CallLife call = closedCall();
                if (random.nextBoolean()) {
                    call.finish();
                } else {
                    withNoLastCallback.add(call);
                }
            }
            unfinished.tick();

            assertThat(fromTheTickBefore).allMatch(CallLife::isFinished);
            assertThat(plan.stats().inFlight()).isEqualTo(withNoLastCallback.size());
            fromTheTickBefore = withNoLastCallback;
        }
    }

    @Test
    void threadsThatShareARingLoseNoCall() {
        IntStream.range(0, 20_000).parallel().forEach(i -> closedCall());

        unfinished.tick();
        unfinished.tick();

        assertThat(plan.stats().calls()).isEqualTo(20_000);
        assertThat(plan.stats().inFlight()).isZero();
    }
}
