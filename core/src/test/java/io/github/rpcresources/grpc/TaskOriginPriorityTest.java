package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.executor.ExecutorSnapshot;
import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Also covers {@code ServerLoad}. */
class TaskOriginPriorityTest {
    private static final MethodDescriptor<byte[], byte[]> CRITICAL = Rpc.method("Critical", MethodType.UNARY);

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private ExecutorSnapshot.Group chores() {
        return rpc.resources.snapshot().executor().groups().get(0);
    }

    private static void spin() {
        while (true) {
            Tasks.checkpoint();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCriticalCallsTaskGivesWayToWaitingCallsOnlyOnceTheCallHasClosed(boolean accounting) throws Exception {
        var held = new CompletableFuture<ServerCall<byte[], byte[]>>();
        var task = new CompletableFuture<Future<?>>();
        rpc.settings
                .cpu(cpu -> cpu.enabled(accounting))
                .slots(slots -> slots.limit(1).maxWait(Duration.ofHours(1)))
                .method(CRITICAL.getFullMethodName(), method -> method.priority(Priority.CRITICAL))
                .executor(executor -> executor.group("chores", group -> group.priority(Priority.BACKGROUND)));
        rpc.serve(Rpc.UNARY, Rpc.afterHalfClose(call -> {}));
        rpc.serve(CRITICAL, Rpc.afterHalfClose(call -> {
            task.complete(rpc.resources.executor().group("chores").submit(TaskOriginPriorityTest::spin));
            held.complete(call);
        }));
        rpc.start();
        Exchange critical = rpc.call(CRITICAL);
        held.get(60, TimeUnit.SECONDS);
        rpc.call(Rpc.UNARY);
        rpc.call(Rpc.UNARY);
        eventually(() -> rpc.pool().waiting() == 2);

        double before = chores().cpuSeconds();
        eventually(() -> chores().cpuSeconds() > before + 0.6);
        assertThat(chores().throttledSeconds()).isZero();

        Rpc.answer(held.join());
        assertThat(critical.code()).isEqualTo(Status.Code.OK);
        eventually(() -> assertThat(chores().throttledSecondsByReason()).containsOnlyKeys("rpcs"));
        task.join().cancel(true);
    }
}
