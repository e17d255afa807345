package io.github.rpcresources.profile.internal;

import io.github.rpcresources.cpu.internal.JavaThreads;
import io.github.rpcresources.cpu.internal.OwnerLog;
import io.github.rpcresources.spi.Profile;
import io.github.rpcresources.time.TimeKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedStackTrace;
import org.jspecify.annotations.Nullable;

/** Counts samples by owner and stack, in bounded memory. */
final class StackTally {
    private static final int MAX_FRAMES_KEPT = 500_000;
    private static final List<String> OTHER_STACKS = List.of("(other stacks)");
    private static final String TRUNCATED = "(truncated)";

    private record OwnedStack(
            String owner, List<String> frames, @Nullable TimeKind kind) {}

    private final Map<OwnedStack, Long> samples = new HashMap<>();
    /** For each stack that waits for a lock, its holders by their owner and frames. */
    private final Map<OwnedStack, Map<List<Object>, SeenHolder>> holders = new HashMap<>();

    private static final class SeenHolder {
        final Profile.Holder first;
        long samples;

        SeenHolder(Profile.Holder first) {
            this.first = first;
        }
    }

    /** So that stacks share their frames' text. */
    private final Map<String, String> frameNames = new HashMap<>();

    private int framesKept;

    void add(StackRecording.Sample sample, OwnerLog owners, @Nullable String wanted) {
        String owner = owners.ownerAt(sample.thread().getJavaThreadId(), sample.nanos());
        if (OwnerLog.NOBODY.equals(owner)) {
            owner = JavaThreads.poolOf(
                    Objects.requireNonNullElse(sample.thread().getJavaName(), ""));
        }
        if (owner != null && (wanted == null || wanted.equals(owner))) {
            add(owner, framesOf(sample.stack()), null, null);
        }
    }

    /** Takes frames outermost first, in a list that it may change. */
    void add(String owner, List<String> frames, @Nullable TimeKind kind, Profile.@Nullable Holder holder) {
        OwnedStack key = keyOf(owner, frames, kind);
        samples.merge(key, 1L, Long::sum);
        if (holder != null && framesKept < MAX_FRAMES_KEPT) {
            long seen = holders.computeIfAbsent(key, first -> new HashMap<>())
                    .computeIfAbsent(List.of(holder.owner(), holder.frames()), first -> new SeenHolder(holder))
                    .samples++;
            framesKept += seen == 0 ? holder.frames().size() : 0;
        }
    }

    private OwnedStack keyOf(String owner, List<String> frames, @Nullable TimeKind kind) {
        var key = new OwnedStack(owner, frames, kind);
        if (samples.containsKey(key)) {
            return key;
        }
        if (framesKept >= MAX_FRAMES_KEPT) {
            return new OwnedStack(owner, OTHER_STACKS, kind);
        }
        framesKept += frames.size();
        frames.replaceAll(frame -> frameNames.computeIfAbsent(frame, same -> same));
        return key;
    }

    private static List<String> framesOf(RecordedStackTrace stack) {
        List<String> frames = new ArrayList<>();
        for (RecordedFrame frame : stack.getFrames()) {
            if (frame.getMethod().isHidden()) {
                continue; // A lambda's own class, whose name is new in every run.
            }
            frames.add(frame(
                    frame.getMethod().getType().getName(), frame.getMethod().getName(), frame.getLineNumber()));
        }
        if (stack.isTruncated()) {
            frames.add(TRUNCATED);
        }
        Collections.reverse(frames);
        return frames;
    }

    static String frame(String type, String method, int line) {
        return type + "." + method + (line > 0 ? ":" + line : "");
    }

    private Profile.@Nullable Holder usualHolder(OwnedStack stack) {
        return holders.getOrDefault(stack, Map.of()).values().stream()
                .max(Comparator.comparingLong(seen -> seen.samples))
                .map(seen -> seen.first)
                .orElse(null);
    }

    List<Profile.Stack> stacks() {
        return samples.entrySet().stream()
                .map(entry -> new Profile.Stack(
                        entry.getKey().owner,
                        entry.getKey().frames,
                        entry.getValue(),
                        entry.getKey().kind,
                        usualHolder(entry.getKey())))
                .sorted(Comparator.comparingLong(Profile.Stack::samples).reversed())
                .toList();
    }
}
