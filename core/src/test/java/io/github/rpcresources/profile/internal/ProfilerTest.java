package io.github.rpcresources.profile.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.spi.ControlException;
import io.github.rpcresources.spi.Profile;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.testing.Exchange;
import io.github.rpcresources.testing.Loopback;
import io.github.rpcresources.testing.OwnJvm;
import io.github.rpcresources.testing.Rpc;
import io.grpc.MethodDescriptor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Also covers {@link StackRecording} and {@code OwnerLog}. */
class ProfilerTest {
    private static final MethodDescriptor<byte[], byte[]> LEFT = Rpc.method("Left", MethodDescriptor.MethodType.UNARY);
    private static final MethodDescriptor<byte[], byte[]> RIGHT =
            Rpc.method("Right", MethodDescriptor.MethodType.UNARY);

    @RegisterExtension
    final Loopback rpc = new Loopback();

    private final List<CompletableFuture<?>> loads = new ArrayList<>();
    private volatile boolean stopped;
    private volatile long sink;

    @AfterEach
    void stopTheLoad() {
        stopped = true;
        loads.forEach(CompletableFuture::join);
    }

    /** Stays in Java code, which is all that is sampled. */
    private void compute(int rounds) {
        for (int i = 0; i < rounds; i++) {
            sink = sink * 31 + i;
        }
    }

    private void left() {
        compute(100_000);
    }

    private void right() {
        compute(100_000);
    }

    private void keepDoing(Runnable step, Executor where) {
        loads.add(CompletableFuture.runAsync(
                () -> {
                    while (!stopped) {
                        step.run();
                    }
                },
                where));
    }

    private void keepDoing(Runnable step) {
        keepDoing(step, task -> new Thread(task, "load-1").start());
    }

    private void startTwoMethodsOn(Executor executor) {
        rpc.serverSetup = server -> server.executor(executor);
        rpc.settings.executor(tasks -> tasks.group("jobs", group -> {}));
        rpc.serve(LEFT, Rpc.answering(this::left))
                .serve(RIGHT, Rpc.answering(this::right))
                .start();
    }

    private void callBoth() {
        keepDoing(() -> List.of(rpc.call(LEFT), rpc.call(RIGHT)).forEach(Exchange::code));
    }

    private Profile take(Duration duration, @Nullable String owner) throws ControlException {
        return Spi.of(rpc.resources).control().profile(Profile.Mode.CPU, duration, owner, () -> false);
    }

    private static List<String> ownersOfSamplesIn(Profile profile, String method) {
        return profile.stacks().stream()
                .filter(stack ->
                        stack.frames().stream().anyMatch(frame -> frame.contains("ProfilerTest." + method + ":")))
                .flatMap(stack -> Collections.nCopies((int) stack.samples(), stack.owner()).stream())
                .toList();
    }

    private void assertEachMethodHasItsOwnSamples() throws ControlException {
        Profile profile = take(ofSeconds(2), null);

        assertThat(ownersOfSamplesIn(profile, "left")).isNotEmpty().containsOnly(LEFT.getFullMethodName());
        assertThat(ownersOfSamplesIn(profile, "right")).isNotEmpty().containsOnly(RIGHT.getFullMethodName());
    }

    @Test
    void methodsThatTakeTurnsOnOneThreadGetTheirOwnSamplesBesideTheAppsRecording(@TempDir Path folder)
            throws Exception {
        ExecutorService one = Executors.newSingleThreadExecutor();
        try (var own = new Recording()) {
            own.enable("jdk.ExecutionSample").withPeriod(ofMillis(20));
            own.start();
            startTwoMethodsOn(one);
            callBoth();

            assertEachMethodHasItsOwnSamples();

            assertThat(FlightRecorder.getFlightRecorder().getRecordings()).containsExactly(own);
            own.dump(folder.resolve("own.jfr"));
            assertThat(RecordingFile.readAllEvents(folder.resolve("own.jfr")))
                    .anyMatch(event -> event.getEventType().getName().equals("jdk.ExecutionSample"));
        } finally {
            stopTheLoad();
            rpc.close();
            one.shutdownNow();
        }
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void virtualThreadsSamplesHaveOwnersToo() throws Exception {
        startTwoMethodsOn((Executor)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null));
        callBoth();

        assertEachMethodHasItsOwnSamples();
    }

    @Test
    void aTaskThatOutlastsTheProfileIsItsGroupsAndNothingElseIsKept() throws Exception {
        startTwoMethodsOn(Runnable::run);
        keepDoing(this::left, rpc.resources.executor().group("jobs"));
        keepDoing(this::right);

        Profile profile = take(ofSeconds(1), "jobs");

        assertThat(profile.stacks())
                .isNotEmpty()
                .allMatch(stack -> stack.owner().equals("jobs"));
        assertThat(ownersOfSamplesIn(profile, "right")).isEmpty();
        assertThat(profile.collapsed().lines())
                .anyMatch(line -> line.matches("jobs;[\\w.]+Worker.run:\\d+;.*ProfilerTest.left:\\d+.* \\d+"));
        try (Stream<Path> files = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
            assertThat(files).noneMatch(file -> file.getFileName().toString().matches("rpc-resources-.*[.]jfr"));
        }
    }

    @Test
    void aProfileEndsEarlyWhenItsMemoryIsSpentAndGuessesNoOwner() throws Exception {
        startTwoMethodsOn(Runnable::run);
        keepDoing(() -> {
            try (CpuScope scope = rpc.resources.cpu().open("left")) {
                left();
            }
            right();
        });

        var profiler = new Profiler(Engine.of(rpc.resources).calls(), Set::of, () -> false);
        Profile profile = profiler.take(Profile.Mode.CPU, ofSeconds(60), null, () -> false, 16_000);

        assertThat(profile.seconds()).isLessThan(50);
        assertThat(ownersOfSamplesIn(profile, "left")).isSubsetOf("left");
        assertThat(ownersOfSamplesIn(profile, "right")).isSubsetOf("load-N");
    }

    @Test
    void aSecondProfileIsRefusedAndClosingEndsTheFirst() {
        startTwoMethodsOn(Runnable::run);
        var first = CompletableFuture.supplyAsync(
                () -> assertDoesNotThrow(() -> take(ofSeconds(60), null)), task -> new Thread(task).start());
        eventually(() -> !FlightRecorder.getFlightRecorder().getRecordings().isEmpty());

        assertThatThrownBy(() -> take(ofSeconds(1), null)).hasMessageContaining("Another profile");
        rpc.resources.close();

        assertThat(first.join().seconds()).isLessThan(50);
    }

    @Test
    void aBadDurationOrNameIsNamed() {
        startTwoMethodsOn(Runnable::run);

        assertThatThrownBy(() -> take(ofSeconds(61), null)).hasMessageContaining("at most 60 seconds, not 61");
        assertThatThrownBy(() -> take(Duration.ZERO, null)).hasMessageContaining("more than 0");
        assertThatThrownBy(() -> take(ofSeconds(1), "Left")).hasMessageContaining("is named 'Left'");
    }

    @Test
    void aRuntimeWithNoFlightRecorderSaysSo() throws Exception {
        assertThat(OwnJvm.run(NoRecorder.class, List.of(), "--limit-modules=java.management"))
                .contains("lacks the module jdk.jfr");
    }

    static final class NoRecorder {
        public static void main(String[] args) {
            try (RpcResources resources = RpcResources.builder().build()) {
                System.out.println(
                        Spi.of(resources).control().profile(Profile.Mode.CPU, ofSeconds(1), null, () -> false));
            } catch (ControlException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
