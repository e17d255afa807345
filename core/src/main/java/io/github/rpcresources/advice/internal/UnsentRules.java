package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.cpu.CpuSnapshot;
import io.github.rpcresources.history.internal.CoreTotals;
import io.github.rpcresources.spi.Facts;
import io.github.rpcresources.spi.Series;
import io.github.rpcresources.streams.StreamsSnapshot;
import io.github.rpcresources.streams.internal.Backlogs;
import io.github.rpcresources.streams.internal.MethodBacklogs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** Names the methods whose readers leave much unread, and those whose streams backpressure has ended. */
public final class UnsentRules {
    private static final long NOTABLE_STALLED_BYTES = 1 << 20;
    private static final int MAX_FINDINGS = 10;
    private static final int MAX_CALLERS = 3;
    private static final String KEYS = "rpc-resources.streams.";

    private UnsentRules() {}

    public static List<Advice> advise(Facts facts) {
        return facts.streams().methods().stream()
                .flatMap(method ->
                        (facts.streams().backpressure() ? ended(method, facts) : piledUp(method, facts)).stream())
                .limit(MAX_FINDINGS)
                .toList();
    }

    /** Returns whether a served method's trouble is its readers, so that sending faster would not help. */
    static boolean hasSlowReaders(String name, StreamsSnapshot streams) {
        return streams.methods().stream()
                .anyMatch(method -> isServed(method) && method.name().equals(name) && isPiledUp(method, streams));
    }

    private static boolean isPiledUp(StreamsSnapshot.Method method, StreamsSnapshot streams) {
        return method.stalledBytes() >= NOTABLE_STALLED_BYTES || method.unsentBytes() >= streams.memoryLimit() / 2;
    }

    private static Optional<Advice> piledUp(StreamsSnapshot.Method method, Facts facts) {
        if (!isPiledUp(method, facts.streams())) {
            return Optional.empty();
        }
        String stalled = method.stalledStreams() == 0
                ? "They read more slowly than it sends."
                : method.stalledStreams() + " of its streams " + (method.stalledStreams() == 1 ? "has" : "have")
                        + " stalled.";
        return Optional.of(new Advice(
                method.name(),
                (isServed(method) ? "Its clients have " : "The servers that this app calls have ")
                        + Formats.megabytes(method.unsentBytes()) + " yet to read, which this process keeps in memory. "
                        + stalled + callersBehind(method, facts.cpu()),
                "Set " + KEYS
                        + "backpressure=true, which holds a sender to its reader's pace with no change to its code.",
                Map.of("streams.backpressure", "true")));
    }

    private static String callersBehind(StreamsSnapshot.Method method, CpuSnapshot cpu) {
        String callers = cpu.runningCalls().stream()
                .filter(call -> isServed(method) && call.method().equals(method.name()) && call.unsentBytes() > 0)
                .sorted(Comparator.comparingLong(CpuSnapshot.RunningCall::unsentBytes)
                        .reversed())
                .map(CpuSnapshot.RunningCall::caller)
                .filter(Objects::nonNull)
                .distinct()
                .limit(MAX_CALLERS)
                .collect(Collectors.joining(", "));
        return callers.isEmpty() ? "" : " Furthest behind: " + callers + ".";
    }

    private static Optional<Advice> ended(StreamsSnapshot.Method method, Facts facts) {
        Series minute = facts.series().lastMinute();
        String subject = MethodBacklogs.subjectOf(method.side(), method.name());
        long byMemory = minute.get(CoreTotals.ENDED_BY_MEMORY_LIMIT, subject);
        long byStall = minute.get(CoreTotals.ENDED_BY_STALL_TIMEOUT, subject);
        if (byMemory + byStall == 0) {
            return Optional.empty();
        }
        String streams = isServed(method) ? " of its streams" : " of this app's calls of it";
        List<String> findings = new ArrayList<>();
        List<String> suggestions = new ArrayList<>();
        if (byMemory > 0) {
            findings.add("In the last minute the memory limit of "
                    + Formats.megabytes(facts.streams().memoryLimit()) + " ended " + byMemory + streams + ".");
            String why = method.notHeldBecause();
            if (why != null) {
                findings.add("The last one's sender could not be held, since " + why + ".");
            }
            suggestions.add(
                    "Have the sender obey isReady, or raise " + KEYS + "memory-limit if there is memory to spare.");
        }
        if (byStall > 0) {
            findings.add(
                    "In the last minute the stall timeout ended " + byStall + streams + ", whose readers had stopped.");
            suggestions.add("If readers pause on purpose, raise " + KEYS + "stall-timeout.");
        }
        return Optional.of(
                new Advice(method.name(), String.join(" ", findings), String.join(" ", suggestions), Map.of())
                        .at(Advice.Level.URGENT));
    }

    private static boolean isServed(StreamsSnapshot.Method method) {
        return method.side().equals(Backlogs.SERVER);
    }
}
