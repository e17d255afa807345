package io.github.rpcresources.util.internal;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The CPU that Linux lets this process use, at one moment. The JVM's own processor count rounds a quota up, which would
 * turn half a core into a whole one, so it counts only where {@code -XX:ActiveProcessorCount} states it. That is how
 * a pod with a request and no limit says what part of a large node is its own.
 */
final class CpuQuota {
    private static final double NONE = Double.POSITIVE_INFINITY;

    private static final Pattern AFFINITY = Pattern.compile("(?m)^Cpus_allowed_list:(.*)$");
    private static final Pattern RANGE = Pattern.compile("(\\d+)(?:-(\\d+))?");

    private static final Pattern PERIODS = Pattern.compile("(?m)^nr_periods (\\d{1,18})$");
    private static final Pattern THROTTLED_PERIODS = Pattern.compile("(?m)^nr_throttled (\\d{1,18})$");
    private static final Pattern STALLED_MICROS = Pattern.compile("(?m)^some .*total=(\\d{1,18})$");
    private static final boolean COUNT_IS_STATED = ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
            .anyMatch(argument -> argument.contains("ActiveProcessorCount="));

    /** A cgroup, and its own quota. */
    private record Group(Path folder, double cores) {}

    private final @Nullable Group tightest;
    private final Path pressure;
    private final int processors;

    /** Reads the files under {@code root}, which is {@code /} outside tests. */
    CpuQuota(Path root) {
        List<Group> groups = new ArrayList<>();
        Path mount = root.resolve("sys/fs/cgroup");
        for (String line : read(root.resolve("proc/self/cgroup")).lines().toList()) {
            String[] fields = line.split(":", 3);
            if (fields.length == 3 && fields[1].isEmpty()) {
                groups.addAll(groupsDownTo(mount, fields[2], CpuQuota::version2));
            } else if (fields.length == 3 && List.of(fields[1].split(",", -1)).contains("cpu")) {
                groups.addAll(groupsDownTo(mount.resolve("cpu"), fields[2], CpuQuota::version1));
            }
        }
        this.tightest = groups.stream()
                .filter(group -> group.cores < NONE)
                .reduce((outer, inner) -> inner.cores <= outer.cores ? inner : outer)
                .orElse(null);
        this.pressure = groups.stream()
                .map(group -> group.folder.resolve("cpu.pressure"))
                .filter(Files::isReadable)
                .reduce((outer, inner) -> inner)
                .orElse(root.resolve("proc/pressure/cpu"));
        Matcher affinity = AFFINITY.matcher(read(root.resolve("proc/self/status")));
        BitSet usable = processorsIn(affinity.find() ? affinity.group(1) : "");
        usable.and(processorsIn(read(root.resolve("sys/devices/system/cpu/online"))));
        int ofTheJvm = Runtime.getRuntime().availableProcessors();
        int ofLinux = usable.isEmpty() ? ofTheJvm : usable.cardinality();
        this.processors = COUNT_IS_STATED ? Math.min(ofTheJvm, ofLinux) : ofLinux;
    }

    /** Reads a list such as {@code 0-3,8}. */
    private static BitSet processorsIn(String list) {
        BitSet processors = new BitSet();
        RANGE.matcher(list)
                .results()
                .forEach(range -> processors.set(
                        Integer.parseInt(range.group(1)),
                        Integer.parseInt(Objects.requireNonNullElse(range.group(2), range.group(1))) + 1));
        return processors;
    }

    /** Returns the quota, or the processors that the process may run on, or is said to have, if those are fewer. */
    double availableCores() {
        return Math.min(cores(), processors);
    }

    /** Returns the quota in cores, or infinity where there is none. */
    double cores() {
        return tightest == null ? NONE : tightest.cores;
    }

    CpuContention readContention() {
        String stat = tightest == null ? "" : read(tightest.folder.resolve("cpu.stat"));
        long stalledMicros = numberIn(read(pressure), STALLED_MICROS);
        return new CpuContention(
                numberIn(stat, PERIODS),
                numberIn(stat, THROTTLED_PERIODS),
                TimeUnit.MICROSECONDS.toNanos(stalledMicros));
    }

    private static long numberIn(String text, Pattern line) {
        Matcher found = line.matcher(text);
        return found.find() ? Long.parseLong(found.group(1)) : -1;
    }

    /** A group is bound by its ancestors too, and a container often sees only its own group, at the mount point. */
    private static List<Group> groupsDownTo(Path mount, String group, ToDoubleFunction<Path> quotaOf) {
        List<Group> groups = new ArrayList<>(List.of(new Group(mount, quotaOf.applyAsDouble(mount))));
        Path folder = mount;
        for (String name : group.split("/", -1)) {
            if (name.equals("..") || !name.chars().allMatch(c -> c >= ' ' && c <= '~')) {
                break;
            }
            folder = folder.resolve(name);
            groups.add(new Group(folder, quotaOf.applyAsDouble(folder)));
        }
        return groups;
    }

    private static double version2(Path folder) {
        String[] fields = read(folder.resolve("cpu.max")).split("\\s+", -1);
        return fields.length == 2 ? ratio(fields[0], fields[1]) : NONE;
    }

    private static double version1(Path folder) {
        return ratio(read(folder.resolve("cpu.cfs_quota_us")), read(folder.resolve("cpu.cfs_period_us")));
    }

    private static double ratio(String quotaMicros, String periodMicros) {
        try {
            long quota = Long.parseLong(quotaMicros);
            long period = Long.parseLong(periodMicros);
            return quota > 0 && period > 0 ? (double) quota / period : NONE;
        } catch (NumberFormatException unlimited) {
            return NONE;
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file).strip();
        } catch (IOException | SecurityException absent) {
            return "";
        }
    }
}
