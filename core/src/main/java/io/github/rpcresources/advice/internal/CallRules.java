package io.github.rpcresources.advice.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.slots.internal.SlotPoolRegistry;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.Failure;
import io.github.rpcresources.time.TimeKind;
import io.github.rpcresources.time.WaitedFor;
import io.github.rpcresources.time.internal.TimeSplit;
import io.github.rpcresources.time.internal.TimeTotals;
import io.github.rpcresources.time.internal.Trend;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Gives one finding about each method, route or job that fails, has become much slower, or stands in a queue. It names the main cause. */
public final class CallRules {
    private static final int MAX_FINDINGS = 10;
    private static final int MAX_STATUSES = 3;

    /** A second cause is named if it has this share. */
    private static final double NOTABLE_SHARE = 0.2;

    private final CallReport report;
    private final CpuSnapshot cpu;
    private final String calls;

    private CallRules(CallReport report, CpuSnapshot cpu) {
        this.report = report;
        this.cpu = cpu;
        this.calls = switch (report.kind()) {
            case METHOD -> "calls";
            case ROUTE -> "requests";
            case JOB -> "runs";
        };
    }

    /**
     * Those with most failures come first, and then those that take most time.
     *
     * @param byPool the findings about pools. Calls that mostly wait for such a pool have its cure, and so join its entry
     */
    public static List<Advice> advise(Facts facts, List<CallReport> reports, Map<String, Advice> byPool) {
        Optional<RefusingKey> refusing = RefusingKey.foremostIn(facts.series().lastMinute());
        return reports.stream()
                .sorted(Comparator.comparingLong(
                                (CallReport report) -> report.minute().faulted())
                        .thenComparingLong(report -> report.minute().callNanos())
                        .reversed())
                .flatMap(report -> new CallRules(report, facts.cpu()).finding(byPool, refusing).stream())
                .limit(MAX_FINDINGS)
                .toList();
    }

    /** A finding about the limit of some methods has no cure for the others. */
    private boolean sharesTheCureOf(String pool, Optional<RefusingKey> refusing) {
        return !pool.equals(SlotPoolRegistry.SERVER)
                || refusing.map(most -> !most.isOfAnEntry() || report.wasRefusedBy(most.key()))
                        .orElse(true);
    }

    private Optional<Advice> finding(Map<String, Advice> byPool, Optional<RefusingKey> refusing) {
        List<String> sentences = new ArrayList<>();
        TimeTotals slowTime = null;
        if (report.fails()) {
            sentences.add(describeFailures());
            boolean missesDeadlines = report.minute().faults().keySet().stream()
                    .anyMatch(failure -> failure.blame() == Failure.Blame.DEADLINE);
            slowTime = missesDeadlines ? report.minute() : null;
        }
        Trend.Usual usual = report.usual();
        Trend.Spell slow = report.slow();
        Trend.Spell queued = report.queued();
        if (usual != null && slow != null && report.hasSlowedDown()) {
            sentences.add(describeSlowdown(slow.totals(), usual));
            slowTime = slow.totals();
        } else if (queued != null && CallReport.queueingDominates(queued.totals())) {
            sentences.add("Its " + calls + " have been standing in a queue.");
            slowTime = queued.totals();
        }
        if (sentences.isEmpty()) {
            return Optional.empty();
        }
        String suggestion = "The app's log should say why they fail.";
        Map<String, String> settings = Map.of();
        if (slowTime != null && slowTime.callNanos() > 0) {
            TimeSplit split = slowTime.split();
            sentences.add(describeTime(split));
            TimeKind main = split.largestFirst().get(0);
            Optional<Advice> ofPool = main == TimeKind.SLOT
                    ? largestWait(main, split)
                            .map(WaitedFor::name)
                            .filter(pool -> sharesTheCureOf(pool, refusing))
                            .map(byPool::get)
                    : Optional.empty();
            suggestion = ofPool.map(Advice::suggestion).orElse(cureFor(main));
            settings = ofPool.map(Advice::settings).orElse(Map.of());
        }
        return Optional.of(new Advice(report.name(), String.join(" ", sentences), suggestion, settings)
                .at(report.fails() ? Advice.Level.URGENT : Advice.Level.WARNING));
    }

    private static Optional<WaitedFor> largestWait(TimeKind kind, TimeSplit split) {
        return split.named().stream().filter(each -> each.kind() == kind).findFirst();
    }

    private String describeFailures() {
        TimeTotals minute = report.minute();
        String statuses = minute.faults().entrySet().stream()
                .sorted(Map.Entry.<Failure, Long>comparingByValue().reversed())
                .limit(MAX_STATUSES)
                .map(entry -> entry.getValue() + " with " + entry.getKey().status())
                .collect(Collectors.joining(", "));
        return "In the last minute " + minute.faulted() + " of its " + minute.closed() + " " + calls + " failed: "
                + statuses + ".";
    }

    private String describeSlowdown(TimeTotals now, Trend.Usual usual) {
        String before = "Most of its " + calls + " used to end within " + Formats.duration(usual.nanos());
        return "It has become much slower. " + before
                + (now.closed() == 0
                        ? ", and now none ends."
                        : ", and now they take " + Formats.duration((double) now.callNanos() / now.closed())
                                + " on average.");
    }

    private String describeTime(TimeSplit split) {
        List<TimeKind> kinds = split.largestFirst();
        Map<TimeKind, Double> shares = split.byKind();
        TimeKind main = kinds.get(0);
        String text =
                Formats.percent(requireNonNull(shares.get(main))) + " of their time went to " + describe(main, split);
        double secondShare = kinds.size() < 2 ? 0 : requireNonNull(shares.get(kinds.get(1)));
        return secondShare < NOTABLE_SHARE
                ? text + "."
                : text + ", and " + Formats.percent(secondShare) + " to " + describe(kinds.get(1), split) + ".";
    }

    private String describe(TimeKind kind, TimeSplit split) {
        Optional<WaitedFor> wait = largestWait(kind, split);
        Optional<String> name = wait.map(WaitedFor::name);
        String inClass = name.map(each -> " in " + each).orElse("");
        String called = name.map(each -> " (" + each + ")").orElse("");
        return switch (kind) {
            case EXECUTOR -> "waiting for a thread";
            case SLOT ->
                "waiting for a slot" + name.map(pool -> " of the pool " + pool).orElse("");
            case CPU -> "computing";
            case CORE -> "waiting for a core" + whyCoresAreShort();
            case GC -> "pauses of the garbage collector";
            case OUTGOING ->
                "waiting for "
                        + name.map(method -> "outgoing calls of " + method).orElse("outgoing calls");
            case READER -> "waiting for clients to read";
            case CAP -> "waiting for their callers' caps";
            case LOCK ->
                "waiting for a lock" + inClass
                        + wait.map(WaitedFor::holder)
                                .map(holder -> ", held by " + holder)
                                .orElse("");
            case POOL -> "waiting for a connection pool or a semaphore" + called;
            case IO -> "waiting for a socket or a file" + inClass;
            case SLEEP -> "sleeping" + inClass;
            case OTHER ->
                name.isPresent() ? "some other wait" + inClass : "waits that cannot be seen, as in async code";
        };
    }

    private String whyCoresAreShort() {
        Double throttled = cpu.throttledShare();
        Double used = cpu.cores();
        if (throttled != null && throttled >= 0.01) {
            return " (the CPU quota ran out in " + Formats.percent(throttled) + " of its periods)";
        }
        return used == null
                ? ""
                : " (this process has used " + Formats.number(used) + " of " + Formats.number(cpu.availableCores())
                        + " cores)";
    }

    private static String cureFor(TimeKind kind) {
        String where = " A wall profile shows where they wait.";
        return switch (kind) {
            case EXECUTOR -> "Give the server's executor more threads, or find what keeps them busy.";
            case SLOT -> "Raise that pool's limit if what it guards has room, or find what holds its slots.";
            case CPU -> "A CPU profile shows what they compute.";
            case CORE ->
                "Give the process more CPU, or find what else is using its cores, inside it or on the same machine.";
            case GC -> "Give the JVM more heap, or find what allocates most under allocatedBytes.";
            case OUTGOING -> "Look at the service that it calls.";
            case READER -> "Look at its clients, and at the network between.";
            case CAP -> "Raise those caps under rpc-resources.callers, unless they are as meant.";
            case LOCK ->
                "Do less while holding that lock. A wall profile shows where they wait, and what the holder is doing.";
            case POOL -> "Hold its connections or permits for less time, or enlarge it if what is behind it has room.";
            case IO -> "Look at the database, service or disk behind it." + where;
            case SLEEP -> "Look for a retry or a poll." + where;
            case OTHER -> "A wall profile shows where a thread waits, and a trace shows async work.";
        };
    }
}
