package io.github.rpcresources.util.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.metrics.internal.Meters;
import io.github.rpcresources.metrics.internal.SlidingWindows;
import io.github.rpcresources.testing.FakeClocks;
import io.github.rpcresources.testing.OwnJvm;
import io.github.rpcresources.testing.RecordingExporter;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Also covers how {@link JvmClocks} follows the quota, and {@code CpuShortage}. */
class CpuQuotaTest {
    private static void write(Path root, String file, String text) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), text);
    }

    @Test
    void theTightestAncestorOfAVersion2GroupCounts(@TempDir Path root) throws IOException {
        write(root, "proc/self/cgroup", "0::/pod/app\n");
        write(root, "sys/fs/cgroup/pod/cpu.max", "50000 100000\n");
        write(root, "sys/fs/cgroup/pod/app/cpu.max", "max 100000\n");

        assertThat(new CpuQuota(root).cores()).isEqualTo(0.5);
        assertThat(CpuLimit.percent(50)
                        .toCores(new JvmClocks(root, ManagementFactory.getThreadMXBean()).availableCores()))
                .isEqualTo(0.25);
    }

    @Test
    void aVersion1ContainerSeesItsGroupAtTheMountPoint(@TempDir Path root) throws IOException {
        write(root, "proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n");
        write(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "150000\n");
        write(root, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");

        assertThat(new CpuQuota(root).cores()).isEqualTo(1.5);
    }

    @ParameterizedTest
    @CsvSource({"2, max, 2.0", "2, 50000, 0.5", "100, max, 64.0"})
    void aStatedProcessorCountLowersTheCoresOfALargeNode(int stated, String quota, String cores, @TempDir Path root)
            throws IOException, InterruptedException {
        write(root, "proc/self/cgroup", "0::/\n");
        write(root, "proc/self/status", "Cpus_allowed_list:\t0-63\n");
        write(root, "sys/devices/system/cpu/online", "0-63\n");
        write(root, "sys/fs/cgroup/cpu.max", quota + " 100000\n");

        String printed =
                OwnJvm.run(PrintsCores.class, List.of(), "-XX:ActiveProcessorCount=" + stated, "-Droot=" + root);

        assertThat(printed.lines()).contains(cores);
    }

    static final class PrintsCores {
        private PrintsCores() {}

        public static void main(String[] arguments) {
            Path root = Path.of(System.getProperty("root"));
            System.out.println(new JvmClocks(root, ManagementFactory.getThreadMXBean()).availableCores());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "0::/pod/app, sys/fs/cgroup/pod, sys/fs/cgroup/pod/app/cpu.pressure",
        "1:cpu:/, sys/fs/cgroup/cpu, proc/pressure/cpu"
    })
    void throttlingAndPressureAreOfTheLastMinuteAndOfTheGroupThatLimits(
            String group, String limiting, String pressure, @TempDir Path root) throws IOException {
        write(root, "proc/self/cgroup", group + "\n");
        write(root, limiting + "/cpu.max", "50000 100000\n");
        write(root, limiting + "/cpu.cfs_quota_us", "50000\n");
        write(root, limiting + "/cpu.cfs_period_us", "100000\n");
        write(root, limiting + "/cpu.stat", "usage_usec 5\nnr_periods 1000\nnr_throttled 900\n");
        write(root, pressure, "some avg10=0.00 avg60=0.00 avg300=0.00 total=7000000\nfull avg10=0.00 total=1\n");
        var nanos = new AtomicLong();
        var ledger = new Ledger(
                false, new JvmClocks(root, ManagementFactory.getThreadMXBean()), new SlidingWindows(nanos::get));

        nanos.set(TimeUnit.SECONDS.toNanos(10));
        write(root, limiting + "/cpu.stat", "usage_usec 5\nnr_periods 1100\nnr_throttled 940\n");
        write(root, pressure, "some avg10=0.00 avg60=0.00 avg300=0.00 total=9500000\nfull avg10=0.00 total=1\n");

        assertThat(ledger.snapshot(List.of()).throttledShare()).isCloseTo(0.4, within(1e-9));
        assertThat(ledger.snapshot(List.of()).pressure()).isCloseTo(0.25, within(1e-9));
        var exporter = new RecordingExporter();
        ledger.declareMeters(new Meters(exporter));
        assertThat(exporter.ids().values())
                .extracting("name")
                .contains("rpc.resources.cpu.throttled", "rpc.resources.cpu.pressure");
    }

    @Test
    void aSystemThatTellsNeitherGivesNoFigure(@TempDir Path root) {
        var ledger = new Ledger(
                false, new JvmClocks(root, ManagementFactory.getThreadMXBean()), new SlidingWindows(() -> 0));

        assertThat(ledger.snapshot(List.of()))
                .extracting("throttledShare", "pressure")
                .containsOnlyNulls();
    }

    @Test
    void noFilesMeansNoQuota(@TempDir Path root) {
        assertThat(new CpuQuota(root).cores()).isInfinite();
    }

    @Property(seed = "1", tries = 300)
    void anyFileContentsGiveAPositiveQuotaOrNone(
            @ForAll @Chars({'/', '.', ':', 'a', '\n', '\0'}) @StringLength(max = 8) String group,
            @ForAll @Chars({'0', '1', '9', '-', ' ', 'm', '\n'}) @StringLength(max = 8) String limit)
            throws IOException {
        Path root = Path.of("target", "cgroup-files");
        write(root, "proc/self/cgroup", "0::" + group);
        write(root, "sys/fs/cgroup/cpu.max", limit);

        assertThat(new CpuQuota(root).cores()).isPositive();
    }

    @Test
    void theLedgerFollowsAQuotaThatChangesWhateverTheJvmTakesItsProcessorsToBe(@TempDir Path root) throws IOException {
        write(root, "proc/self/cgroup", "0::/\n");
        write(root, "proc/self/status", "Name:\tjava\nCpus_allowed_list:\t0-127\n");
        write(root, "sys/devices/system/cpu/online", "0-94,99\n");
        write(root, "sys/fs/cgroup/cpu.max", "50000 100000\n");
        FakeClocks time = new FakeClocks();
        Ledger ledger = new Ledger(
                true,
                new JvmClocks(root, ManagementFactory.getThreadMXBean()) {
                    @Override
                    public long nanoTime() {
                        return time.nanoTime();
                    }
                },
                new SlidingWindows(time::nanoTime));
        List<Double> seen = new ArrayList<>();

        for (String quota : List.of("9050000 100000", "max 100000")) {
            write(root, "sys/fs/cgroup/cpu.max", quota);
            time.pass(Duration.ofSeconds(5));
            ledger.sample();
            seen.add(ledger.snapshot(List.of()).availableCores());
        }

        assertThat(seen).containsExactly(90.5, 96.0);
    }
}
