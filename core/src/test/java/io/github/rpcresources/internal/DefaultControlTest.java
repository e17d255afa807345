package io.github.rpcresources.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.cpu.CancelEffect;
import io.github.rpcresources.policy.OnCancel;
import io.github.rpcresources.spi.Control;
import io.github.rpcresources.spi.ControlException;
import io.github.rpcresources.spi.ControlException.Kind;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Runaway;
import io.github.rpcresources.testing.Work;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Also covers {@code RunningCalls} and {@code ControlException}. */
class DefaultControlTest {

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final Runaway runaway = new Runaway();

    private Control control() {
        return Spi.of(rpc.resources).control();
    }

    private String idOfTheRunningCall() {
        eventually(() -> !rpc.resources.snapshot().cpu().runningCalls().isEmpty());
        return rpc.resources.snapshot().cpu().runningCalls().get(0).id();
    }

    private void assertCannotCancel(String id, Kind kind, String words) {
        assertThatThrownBy(() -> control().cancel(id))
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        ControlException.class,
                        refused -> assertThat(refused.kind()).isEqualTo(kind));
    }

    @Test
    void cancellingACallStopsItsWorkAndNamesItsMethod() throws ControlException {
        rpc.serve(Rpc.UNARY, Rpc.answering(runaway)).start();
        rpc.call(Rpc.UNARY);

        assertThat(control().cancel(idOfTheRunningCall())).isEqualTo(Rpc.UNARY.getFullMethodName());

        assertThat(runaway.stopMessage()).contains(Rpc.SERVICE);
    }

    @Test
    void aCancelIsSaidToStopTheWorkAndRaisesNoAdviceAboutBudgets() throws ControlException {
        rpc.serve(Rpc.UNARY, Rpc.answering(runaway)).start();
        rpc.call(Rpc.UNARY);
        String id = idOfTheRunningCall();
        assertThat(effectOfCancel()).isEqualTo(CancelEffect.STOPS_WORK);

        control().cancel(id);

        assertThat(rpc.settledFigures(Rpc.UNARY).stopped()).isOne();
        assertThat(rpc.resources.snapshot().advice().toString()).doesNotContain("timeout");
    }

    @Test
    void workThatIsSetToContinueIsSaidToGoOnAndIsOfferedNoSecondCancel() throws ControlException {
        var release = new CountDownLatch(1);
        rpc.settings.method(Rpc.SERVICE + "/*", method -> method.onCancel(OnCancel.CONTINUE));
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> Work.waitFor(release))).start();
        rpc.call(Rpc.UNARY);
        try {
            String id = idOfTheRunningCall();
            assertThat(effectOfCancel()).isEqualTo(CancelEffect.WORK_GOES_ON);

            control().cancel(id);

            assertThat(effectOfCancel()).isNull();
        } finally {
            release.countDown();
        }
    }

    private CancelEffect effectOfCancel() {
        return rpc.resources.snapshot().cpu().runningCalls().get(0).cancel();
    }

    @Test
    void anUnknownIdIsToldWhereTheIdsAre() {
        rpc.resources = rpc.settings.build();

        assertCannotCancel("abc", Kind.NOT_FOUND, "cpu.runningCalls");
    }
}
