package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.policy.Priority.CRITICAL;
import static io.github.rpcresources.policy.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.rpcresources.slots.SlotOptions;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.grpc.CallOptions;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.stub.ClientCalls;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A real server and a {@link SimulatedServer} serve about the same share of the same traffic. Calls only sleep, on a resource of
 * two, so the speed of the machine hardly matters.
 */
@Tag("matrix")
class SimulatedServerAgreementTest {
    private static final MethodDescriptor<byte[], byte[]> URGENT = Rpc.method("Urgent", MethodType.UNARY);
    private static final int RESOURCE = 2;
    private static final int RUN_MILLIS = 25;
    private static final int DEADLINE_MILLIS = 1000;
    private static final int URGENT_PER_SECOND = 20;
    private static final int CALM_PER_SECOND = 20;
    private static final int SECONDS = 4;

    private record Served(double urgent, double others) {}

    @ParameterizedTest
    @CsvSource({"false, 1000, 300", "true, 1000, 300", "true, 8, 300", "true, 1000, 30"})
    void servedSharesAgree(boolean limited, int threads, int perSecond) throws InterruptedException {
        Served simulated = simulate(limited, threads, perSecond);

        Served real = runForReal(limited, threads, perSecond);

        assertThat(real.urgent).as("%s against %s", real, simulated).isCloseTo(simulated.urgent, within(0.2));
        assertThat(real.others).as("%s against %s", real, simulated).isCloseTo(simulated.others, within(0.1));
    }

    private static Served simulate(boolean limited, int threads, int perSecond) {
        var server = new SimulatedServer(limited ? PoolSettings.builder().adaptiveLimit() : PoolSettings.builder(), 2);
        server.setResourceSize(RESOURCE);
        server.setExecutorSize(threads);
        var urgent = server.method(CRITICAL).sleep(RUN_MILLIS).deadline(DEADLINE_MILLIS);
        var others = server.method(NORMAL).sleep(RUN_MILLIS).deadline(DEADLINE_MILLIS);
        urgent.perSecond(URGENT_PER_SECOND);
        others.perSecond(CALM_PER_SECOND);
        server.run(1);

        others.perSecond(perSecond);
        server.after(SECONDS, () -> List.of(urgent, others).forEach(method -> method.perSecond(0)));
        server.run(10 * SECONDS);
        return new Served(urgent.successShare(), others.successShare());
    }

    private static Served runForReal(boolean limited, int threads, int perSecond) throws InterruptedException {
        ExecutorService executor =
                threads < 1000 ? Executors.newFixedThreadPool(threads) : Executors.newCachedThreadPool();
        Semaphore resource = new Semaphore(RESOURCE, true);
        AtomicBoolean over = new AtomicBoolean();
        Runnable query = () -> {
            resource.acquireUninterruptibly();
            Uninterruptibles.sleepUninterruptibly(over.get() ? 0 : RUN_MILLIS, TimeUnit.MILLISECONDS);
            resource.release();
        };
        try (Loopback rpc = new Loopback()) {
            rpc.stock = !limited;
            rpc.serverSetup = server -> server.executor(executor);
            rpc.settings
                    .slots(SlotOptions::adaptiveLimit)
                    .method(URGENT.getFullMethodName(), method -> method.priority(CRITICAL));
            rpc.serve(URGENT, Rpc.answering(query))
                    .serve(Rpc.UNARY, Rpc.answering(query))
                    .start();
            rpc.call(URGENT).code();
            offer(rpc, CALM_PER_SECOND, 1);

            Served served = offer(rpc, perSecond, SECONDS);
            over.set(true);
            return served;
        } finally {
            executor.shutdown();
            assertThat(executor.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        }
    }

    private static Served offer(Loopback rpc, int perSecond, int seconds) throws InterruptedException {
        var random = new SplittableRandom(1);
        List<Future<byte[]>> urgent = new ArrayList<>();
        List<Future<byte[]>> others = new ArrayList<>();
        double total = URGENT_PER_SECOND + perSecond;
        long start = System.nanoTime();
        for (double due = 0; due < seconds; due += random.nextExponential() / total) {
            LockSupport.parkNanos(start + (long) (due * 1e9) - System.nanoTime());
            boolean isUrgent = random.nextDouble(total) < URGENT_PER_SECOND;
            CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(DEADLINE_MILLIS, TimeUnit.MILLISECONDS);
            (isUrgent ? urgent : others)
                    .add(ClientCalls.futureUnaryCall(
                            rpc.channel.newCall(isUrgent ? URGENT : Rpc.UNARY, options), Rpc.numbered(0)));
        }
        return new Served(answeredShare(urgent), answeredShare(others));
    }

    private static double answeredShare(List<Future<byte[]>> calls) throws InterruptedException {
        int failed = 0;
        for (Future<byte[]> call : calls) {
            try {
                call.get();
            } catch (ExecutionException refusedOrLate) {
                failed++;
            }
        }
        return 1 - (double) failed / calls.size();
    }
}
