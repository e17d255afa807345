package io.github.rpcresources.cpu.internal;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.cpu.ThreadKind;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the CPU of the JVM's threads that Java code cannot see, from Linux's {@code /proc}. They are known by the first
 * 15 characters of their names, which is all that Linux keeps. Any other thread's file is read only when it is new.
 * Among very many threads, the list of them is read less often, and the new ones a few at a time.
 */
final class HiddenThreads {
    /** Linux counts in hundredths of a second here, on every architecture that Java runs on. */
    private static final long TICK_NANOS = 10_000_000;

    private static final int USER_TICKS_FIELD = 11;
    private static final int LISTED_PER_READ = 500;
    private static final int NEW_PER_READ = 50;

    /** The first read finds the threads that the JVM starts with. */
    private static final int NEW_IN_FIRST_READ = 300;

    private static final String COLLECTOR = "garbage collector";
    private static final String VM_THREAD = "VM Thread";

    private static final List<Pool> POOLS = List.of(
            new Pool(
                    COLLECTOR,
                    ThreadKind.GC,
                    "GC Thread#|ParGC Thread|G1 |[XZ](Worker|Driver|Director|Stat|Uncommitter|Unmapper)|RuntimeWorker#|Shenandoah|StrDedup|StringDedup"),
            new Pool("C1 compiler", ThreadKind.JIT, "C1 CompilerThre"),
            new Pool("C2 compiler", ThreadKind.JIT, "C2 CompilerThre"),
            new Pool("Graal compiler", ThreadKind.JIT, "JVMCI"),
            new Pool("code cache sweeper", ThreadKind.JIT, "Sweeper thread"),
            new Pool(VM_THREAD, ThreadKind.JVM, VM_THREAD),
            new Pool(
                    "JVM housekeeping",
                    ThreadKind.JVM,
                    "VM Periodic Tas|Service Thread|Monitor Deflati|JFR Sampler Thr"));

    /** One thread's CPU since it began. */
    record ThreadCpu(String id, String pool, ThreadKind kind, long cpuNanos) {}

    private record Pool(String name, ThreadKind kind, Pattern threadNames) {
        Pool(String name, ThreadKind kind, String threadNames) {
            this(name, kind, Pattern.compile(threadNames));
        }
    }

    private final @Nullable Path tasks;

    /** How often each thread has been found to be none of these. A new one may still have its parent's name. */
    @GuardedBy("this")
    private final Map<String, Integer> misses = new HashMap<>();

    @GuardedBy("this")
    private final Map<String, ThreadCpu> readings = new HashMap<>();

    /** The threads that have yet to be looked at since the last listing. Those that never were come first. */
    @GuardedBy("this")
    private final Queue<String> unknown = new ArrayDeque<>();

    @GuardedBy("this")
    private int readsUntilListing;

    /** With no folder, it finds none. */
    HiddenThreads(@Nullable Path tasks) {
        this.tasks = tasks;
    }

    /** A read may fail, as when the process is out of file descriptors. The last reading then stands. */
    synchronized List<ThreadCpu> read() {
        int allowed = misses.isEmpty() && readings.isEmpty() ? NEW_IN_FIRST_READ : NEW_PER_READ;
        if (readsUntilListing-- <= 0) {
            list();
        }
        List.copyOf(readings.keySet()).forEach(this::refresh);
        for (int i = 0; i < allowed && !unknown.isEmpty(); i++) {
            refresh(unknown.remove());
        }
        return List.copyOf(readings.values());
    }

    /** The serial collector has no thread of its own. It works on the VM Thread, and only while the app is paused. */
    static List<ThreadCpu> withSerialCollector(List<ThreadCpu> threads, long gcPausedNanos) {
        if (threads.stream().anyMatch(thread -> thread.kind == ThreadKind.GC)) {
            return threads;
        }
        List<ThreadCpu> split = new ArrayList<>();
        for (ThreadCpu thread : threads) {
            long collecting = thread.pool.equals(VM_THREAD) ? Math.min(thread.cpuNanos, gcPausedNanos) : 0;
            if (collecting > 0) {
                split.add(new ThreadCpu(COLLECTOR, COLLECTOR, ThreadKind.GC, collecting));
            }
            split.add(new ThreadCpu(thread.id, thread.pool, thread.kind, thread.cpuNanos - collecting));
        }
        return split;
    }

    private synchronized void list() {
        String[] ids = tasks == null ? null : tasks.toFile().list();
        if (ids == null) {
            return;
        }
        Set<String> alive = new HashSet<>(Arrays.asList(ids));
        misses.keySet().retainAll(alive);
        readings.keySet().retainAll(alive);
        unknown.clear();
        for (int missed = 0; missed < 2; missed++) {
            for (String id : ids) {
                if (misses.getOrDefault(id, 0) == missed && !readings.containsKey(id)) {
                    unknown.add(id);
                }
            }
        }
        readsUntilListing = ids.length / LISTED_PER_READ;
    }

    private synchronized void refresh(String id) {
        String stat;
        try {
            stat = Files.readString(requireNonNull(tasks).resolve(id).resolve("stat"), StandardCharsets.ISO_8859_1);
        } catch (IOException endedOrUnreadable) {
            return;
        }
        readings.compute(id, (key, last) -> parse(id, stat).orElse(null));
        if (!readings.containsKey(id)) {
            misses.merge(id, 1, Integer::sum);
        }
    }

    private static Optional<ThreadCpu> parse(String id, String stat) {
        String name = stat.substring(stat.indexOf('(') + 1);
        return POOLS.stream()
                .filter(pool -> pool.threadNames.matcher(name).lookingAt())
                .findFirst()
                .map(pool -> new ThreadCpu(id, pool.name, pool.kind, cpuNanosIn(stat)));
    }

    private static long cpuNanosIn(String stat) {
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", USER_TICKS_FIELD + 3);
        return (Long.parseLong(fields[USER_TICKS_FIELD]) + Long.parseLong(fields[USER_TICKS_FIELD + 1])) * TICK_NANOS;
    }
}
