package io.github.rpcresources.grpc;

import static io.github.rpcresources.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.rpcresources.MethodSnapshot;
import io.github.rpcresources.cpu.internal.Account;
import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.Rpc;
import io.github.rpcresources.testing.Transport;
import io.github.rpcresources.testing.Work;
import io.github.rpcresources.util.internal.Clocks;
import io.github.rpcresources.util.internal.JvmClocks;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import java.lang.management.ManagementFactory;
import java.math.BigInteger;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Also covers {@code VirtualAccountStack} and {@code VirtualThreads}. */
@EnabledForJreRange(min = JRE.JAVA_21)
class VirtualThreadSamplerTest {
    private static final BigInteger MODULUS = BigInteger.TWO.pow(2203).subtract(BigInteger.ONE);
    private static final MethodDescriptor<byte[], byte[]> SLEEP = Rpc.method("Sleep", MethodType.UNARY);
    private static final MethodDescriptor<byte[], byte[]> TRIPLE = Rpc.method("Triple", MethodType.UNARY);

    @RegisterExtension
    final Loopback rpc = new Loopback();

    @BeforeEach
    void serveOnVirtualThreads() {
        rpc.serverSetup = server -> server.executor(Work.virtualThreads());
    }

    @Test
    void withAccountingOffACallIsStillSeenToHaveAThread() {
        CountDownLatch wake = new CountDownLatch(1);
        rpc.settings.cpu(cpu -> cpu.enabled(false));
        rpc.serve(SLEEP, Rpc.answering(() -> Work.waitFor(wake))).start();

        Exchange sleeper = rpc.call(SLEEP);
        eventually(() -> openAccounts() == 1);
        wake.countDown();

        assertThat(sleeper.status().isOk()).isTrue();
        eventually(() -> openAccounts() == 0);
    }

    private int openAccounts() {
        Set<Account> open = new HashSet<>();
        Engine.of(rpc.resources).ledger().stacks().forEachOpenAccount(open::add);
        return open.size();
    }

    @Test
    void aSpinningMethodGetsALabelledEstimateAndASleepingOneAlmostNone() {
        AtomicBoolean stop = new AtomicBoolean();
        CountDownLatch wake = new CountDownLatch(1);
        CountDownLatch asleep = new CountDownLatch(1);
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {
                    while (!stop.get()) {
                        Thread.onSpinWait();
                    }
                }))
                .serve(SLEEP, Rpc.answering(() -> {
                    asleep.countDown();
                    Work.waitFor(wake);
                }))
                .start();
        Exchange sleeper = rpc.call(SLEEP);
        Work.waitFor(asleep);
        double sleeperBefore = rpc.figures(SLEEP).cpuSeconds();
        Exchange spinner = rpc.call(Rpc.UNARY);

        try {
            eventually(() -> rpc.figures(Rpc.UNARY).cpuSeconds() > 0.5);
            assertThat(rpc.figures(SLEEP).cpuSeconds() - sleeperBefore).isLessThan(0.05);
        } finally {
            stop.set(true);
            wake.countDown();
        }

        assertThat(List.of(spinner.code(), sleeper.code())).containsOnly(Status.Code.OK);
        MethodSnapshot figures = rpc.settledFigures(Rpc.UNARY);
        assertThat(figures.estimatedCpuSeconds()).isCloseTo(figures.cpuSeconds(), within(0.1));
        assertThat(figures.estimatedCpuErrorSeconds()).isPositive();
        assertThat(figures.unmeasuredAllocationCalls()).isOne();
        assertThat(figures.allocatedBytes()).isNull();
        assertThat(figures.cpuMicrosPerCall().count()).isZero();
        assertThat(figures.unmeasuredCalls()).isZero();
    }

    @Test
    void callsThatMostSamplesMissAreBilledWhatTheCarriersUsedInTheirTrueShares() {
        Runnable compute = () -> assertThat(BigInteger.valueOf(3).modPow(BigInteger.ONE.shiftLeft(3000), MODULUS))
                .isPositive();
        IntStream.range(0, 100).forEach(i -> compute.run());
        rpc.serve(Rpc.UNARY, Rpc.answering(compute))
                .serve(TRIPLE, Rpc.answering(() -> IntStream.range(0, 3).forEach(i -> compute.run())))
                .start();
        Map<Thread, Long> before = carrierNanos();
        Map<Thread, Long> usedNanos = new HashMap<>();

        // What a carrier used since it was last found running is not billed yet, so the estimate trails the truth.
        eventually(() -> {
            for (var method : List.of(Rpc.UNARY, TRIPLE)) {
                long start = System.nanoTime();
                assertThat(rpc.call(method).code()).isEqualTo(Status.Code.OK);
                Work.sleep(Duration.ofNanos(System.nanoTime() - start)); // The carriers idle for half of the time.
            }
            double triple = rpc.figures(TRIPLE).cpuSeconds();
            double billed = triple + rpc.figures(Rpc.UNARY).cpuSeconds();
            carrierNanos()
                    .forEach((carrier, now) ->
                            usedNanos.merge(carrier, now - before.getOrDefault(carrier, 0L), Math::max));
            double used = usedNanos.values().stream().mapToLong(Long::longValue).sum() / 1e9;

            assertThat(used).isGreaterThan(2);
            assertThat(billed).isBetween(0.9 * used, used);
            assertThat(triple / billed).isCloseTo(0.75, within(0.1));
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 15_000})
    void cheapCallsAreNeverStoppedAndARunawayIs(int sleepers) {
        CountDownLatch wake = new CountDownLatch(1);
        CountDownLatch asleep = new CountDownLatch(sleepers);
        rpc.transport = Transport.IN_PROCESS;
        rpc.settings.method(Rpc.SERVICE + "/*", method -> method.maxCpu(Duration.ofMillis(30)));
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> spinFor(Duration.ofMillis(3), () -> {})))
                .serve(TRIPLE, Rpc.answering(() -> spinFor(Duration.ofSeconds(50), Tasks::checkpoint)))
                .serve(SLEEP, Rpc.answering(() -> {
                    asleep.countDown();
                    Uninterruptibles.awaitUninterruptibly(wake);
                }))
                .start();
        try {
            IntStream.range(0, sleepers).forEach(i -> rpc.call(SLEEP));
            Work.waitFor(asleep);

            assertThat(IntStream.range(0, 500).mapToObj(i -> rpc.call(Rpc.UNARY).code()))
                    .containsOnly(Status.Code.OK);
            assertThat(rpc.call(TRIPLE).code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
            assertThat(rpc.figures(SLEEP).inFlight()).isEqualTo(sleepers);
        } finally {
            wake.countDown();
        }
    }

    private static void spinFor(Duration time, Runnable eachTurn) {
        long start = System.nanoTime();
        while (System.nanoTime() - start < time.toNanos()) {
            eachTurn.run();
        }
    }

    private static Map<Thread, Long> carrierNanos() {
        var threads = ManagementFactory.getThreadMXBean();
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getClass().getSimpleName().equals("CarrierThread"))
                .collect(Collectors.toMap(thread -> thread, thread -> threads.getThreadCpuTime(thread.getId())));
    }

    @Test
    void whereCarriersCannotBeReadCallsCountAsUnmeasured() {
        Clocks clocks = new JvmClocks() {
            @Override
            public long threadCpuNanos(Thread thread) {
                return -1;
            }
        };
        rpc.useDefaultsOn(clocks);
        rpc.serve(Rpc.UNARY, Rpc.answering(() -> {})).start();

        assertThat(rpc.call(Rpc.UNARY).code()).isEqualTo(Status.Code.OK);

        assertThat(rpc.settledFigures(Rpc.UNARY))
                .extracting(MethodSnapshot::unmeasuredCalls, MethodSnapshot::cpuSeconds)
                .containsExactly(1L, null);
    }
}
