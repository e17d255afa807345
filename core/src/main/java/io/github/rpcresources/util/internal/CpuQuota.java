package io.github.rpcresources.util.internal;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The CPU that Linux lets this process use, at one moment. The JVM's own processor count rounds a quota up, which would
 * turn half a core into a whole one, so it counts only where {@code -XX:ActiveProcessorCount} states it. That is how
 * a pod with a request and no limit says what part of a large node is its own.
 */
final class CpuQuota {
    private static final double NONE = Double.POSITIVE_INFINITY;

    private static final Pattern AFFINITY = Pattern.compile("(?m)^Cpus_allowed_list:(.*)$");
    private static final Pattern RANGE = Pattern.compile("(\\d+)(?:-(\\d+))?");

    private static final boolean COUNT_IS_STATED = ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
            .anyMatch(argument -> argument.contains("ActiveProcessorCount="));

    private final double cores;
    private final int processors;

    /** Reads the files under {@code root}, which is {@code /} outside tests. */
    CpuQuota(Path root) {
        double tightest = NONE;
        Path mount = root.resolve("sys/fs/cgroup");
        for (String line : read(root.resolve("proc/self/cgroup")).lines().toList()) {
            String[] fields = line.split(":", 3);
            if (fields.length == 3 && fields[1].isEmpty()) {
                tightest = Math.min(tightest, tightestUpFrom(mount, fields[2], CpuQuota::version2));
            } else if (fields.length == 3 && List.of(fields[1].split(",", -1)).contains("cpu")) {
                tightest = Math.min(tightest, tightestUpFrom(mount.resolve("cpu"), fields[2], CpuQuota::version1));
            }
        }
        this.cores = tightest;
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
        return Math.min(cores, processors);
    }

    /** Returns the quota in cores, or infinity where there is none. */
    double cores() {
        return cores;
    }

    /** A group is bound by its ancestors too, and a container often sees only its own group, at the mount point. */
    private static double tightestUpFrom(Path mount, String group, ToDoubleFunction<Path> quotaOf) {
        double tightest = quotaOf.applyAsDouble(mount);
        Path folder = mount;
        for (String name : group.split("/", -1)) {
            if (name.equals("..") || !name.chars().allMatch(c -> c >= ' ' && c <= '~')) {
                break;
            }
            folder = folder.resolve(name);
            tightest = Math.min(tightest, quotaOf.applyAsDouble(folder));
        }
        return tightest;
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
