package io.github.rpcresources.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.cpu.internal.Account;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Work;
import io.grpc.CallOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkContextTest {
    @RegisterExtension
    final Loopback rpc = new Loopback();

    @BeforeEach
    void addAGroup() {
        rpc.settings.executor(executor -> executor.group("work", group -> {}));
    }

    private void onTheGroup(Runnable task) {
        rpc.resources.executor().group("work").execute(task);
    }

    @Test
    void workOnATaskGroupThatClosesTheCallIsInItsCost() {
        CountDownLatch figuresWereRead = new CountDownLatch(1);
        rpc.serve(
                        Rpc.UNARY,
                        Rpc.afterHalfClose(call -> onTheGroup(() -> {
                            Work.spin(Duration.ofMillis(50));
                            Rpc.answer(call);
                            Work.waitFor(figuresWereRead);
                        })))
                .start();

        rpc.call(Rpc.UNARY).code();

        Double micros = rpc.settledFigures(Rpc.UNARY).cpuMicrosPerCall().max();
        figuresWereRead.countDown();
        assertThat(micros).isGreaterThan(49_000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTaskCarriesTheVeryCallThatSubmittedIt(boolean ledgerIsOn) {
        List<Account> carried = new CopyOnWriteArrayList<>();
        Runnable note = () -> carried.add(Engine.of(rpc.resources).ledger().followed());
        rpc.settings.cpu(cpu -> cpu.enabled(ledgerIsOn).callerHeader("x-caller"));
        rpc.wiring = grpc -> grpc.withPriorityResolver((call, headers, configured) -> Priority.HIGH);
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> {
                    note.run();
                    onTheGroup(() -> {
                        note.run();
                        Rpc.answer(call);
                    });
                }))
                .start();

        rpc.call(Rpc.UNARY, CallOptions.DEFAULT, Rpc.header("x-caller", "acme")).code();

        assertThat(carried.get(1)).isSameAs(carried.get(0)).isInstanceOfSatisfying(ActiveCall.class, call -> {
            assertThat(call.priority()).isEqualTo(Priority.HIGH);
            assertThat(call.caller().name()).isEqualTo("acme");
        });
    }
}
