package io.github.rpcresources.profile.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.spi.Control;
import io.github.rpcresources.spi.ControlException;
import io.github.rpcresources.spi.Profile;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.testing.OwnJvm;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.spi.ToolProvider;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * A limit on file size stands for a full disk: it makes writes fail, and setting it takes no privilege.
 *
 * <p>Also covers {@link RecorderNeeds}.
 */
@EnabledOnOs(OS.LINUX)
class ProfilerShortageTest {
    @Test
    void aShortageOfDiskOrDescriptorsRefusesTheProfileAndTheJvmLivesOn(@TempDir Path temp, @TempDir Path lib)
            throws Exception {
        String printed = OwnJvm.run(
                Shortages.class,
                List.of(asJar(lib)),
                "-Djava.io.tmpdir=" + temp,
                "-XX:ErrorFile=" + temp.resolve("crash.log"),
                "-XX:-CreateCoredumpOnCrash",
                "-XX:TieredStopAtLevel=1");

        assertThat(printed)
                .containsPattern("no descriptors before: UNAVAILABLE .*Too many open files")
                .containsPattern("no disk before: UNAVAILABLE .*File too large")
                .containsPattern("no descriptors during: UNAVAILABLE .*Too many open files")
                .containsPattern("no disk during: UNAVAILABLE .*File too large")
                .containsPattern("another recording begins: UNAVAILABLE .*Another flight recording began")
                .containsPattern("no descriptors before, beside another: UNAVAILABLE .*Too many open files")
                .containsPattern("no descriptors during, beside another: UNAVAILABLE .*Too many open files")
                .contains("afterwards: taken");
        assertThat(temp).isEmptyDirectory();
    }

    /** Loading a class from a folder takes a descriptor. An app has ours in a jar, which stays open. */
    private static Path asJar(Path lib) throws Exception {
        Path classes = Path.of(Profiler.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Path jar = lib.resolve("core.jar");
        ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, "-c0f", jar.toString(), "-C", classes.toString(), ".");
        return jar;
    }

    static final class Shortages {
        private final List<FileInputStream> held = new ArrayList<>();
        private final Control control;

        Shortages(Control control) {
            this.control = control;
        }

        public static void main(String[] args) throws Exception {
            limit("--nofile=512:");
            try (RpcResources resources = RpcResources.builder().build()) {
                new Shortages(Spi.of(resources).control()).run();
            }
        }

        void run() throws Exception {
            takeAllDescriptors();
            report("no descriptors before", profile(ofSeconds(1)));
            limit("--fsize=20000:");
            report("no disk before", profile(ofSeconds(1)));

            report("no descriptors during", starved(underWay()));
            CompletableFuture<String> profile = underWay();
            limit("--fsize=20000:");
            report("no disk during", profile.join());

            profile = underWay();
            try (var own = new Recording()) {
                own.start();
                report("another recording begins", profile.join());
                takeAllDescriptors();
                report("no descriptors before, beside another", profile(ofSeconds(1)));
                report("no descriptors during, beside another", starved(underWay()));
                eventually(
                        () -> FlightRecorder.getFlightRecorder().getRecordings().equals(List.of(own)));
            }
            report("afterwards", profile(ofMillis(100)));
        }

        private String profile(Duration duration) {
            try {
                control.profile(Profile.Mode.CPU, duration, null, () -> false);
                return "taken";
            } catch (ControlException e) {
                return e.kind() + " " + e.getMessage();
            }
        }

        private CompletableFuture<String> underWay() {
            var profile = CompletableFuture.supplyAsync(() -> profile(ofSeconds(20)), task -> new Thread(task).start());
            eventually(() -> FlightRecorder.getFlightRecorder().getRecordings().stream()
                    .anyMatch(each ->
                            each.getName().equals("rpc-resources") && each.getState() == RecordingState.RUNNING));
            return profile;
        }

        /** Keeps taking descriptors, since the profile's own check holds some for a moment. */
        private String starved(CompletableFuture<String> profile) throws InterruptedException {
            while (!profile.isDone()) {
                takeAllDescriptors();
                Thread.sleep(10);
            }
            return profile.join();
        }

        private void takeAllDescriptors() {
            try {
                while (true) {
                    held.add(new FileInputStream("/dev/null"));
                }
            } catch (IOException e) {
                if (held.isEmpty()) {
                    throw new AssertionError(e);
                }
            }
        }

        /** Also ends the shortage. */
        private void report(String when, String outcome) throws Exception {
            for (FileInputStream file : held) {
                file.close();
            }
            held.clear();
            limit("--fsize=unlimited:");
            System.out.println(when + ": " + outcome);
        }

        private static void limit(String limit) throws Exception {
            String pid = Long.toString(ProcessHandle.current().pid());
            assertThat(new ProcessBuilder("prlimit", "--pid", pid, limit)
                            .inheritIO()
                            .start()
                            .waitFor())
                    .isZero();
        }
    }
}
