package io.github.rpcresources.profile.internal;

import io.github.rpcresources.cpu.internal.JavaThreads;
import io.github.rpcresources.cpu.internal.OwnerLog;
import io.github.rpcresources.spi.Profile;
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

    private record OwnedStack(String owner, List<String> frames) {}

    private final OwnerLog owners;
    private final @Nullable String wanted;
    private final Map<OwnedStack, Long> samples = new HashMap<>();
    /** So that stacks share their frames' text. */
    private final Map<String, String> frameNames = new HashMap<>();

    private int framesKept;

    StackTally(OwnerLog owners, @Nullable String wanted) {
        this.owners = owners;
        this.wanted = wanted;
    }

    void add(StackRecording.Sample sample) {
        String owner = owners.ownerAt(sample.thread().getJavaThreadId(), sample.nanos());
        if (OwnerLog.NOBODY.equals(owner)) {
            owner = JavaThreads.poolOf(
                    Objects.requireNonNullElse(sample.thread().getJavaName(), ""));
        }
        if (owner != null && (wanted == null || wanted.equals(owner))) {
            samples.merge(keyOf(owner, framesOf(sample.stack())), 1L, Long::sum);
        }
    }

    private OwnedStack keyOf(String owner, List<String> frames) {
        var key = new OwnedStack(owner, frames);
        if (samples.containsKey(key)) {
            return key;
        }
        if (framesKept >= MAX_FRAMES_KEPT) {
            return new OwnedStack(owner, OTHER_STACKS);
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
            String method = frame.getMethod().getType().getName() + "."
                    + frame.getMethod().getName();
            frames.add(frame.getLineNumber() > 0 ? method + ":" + frame.getLineNumber() : method);
        }
        if (stack.isTruncated()) {
            frames.add(TRUNCATED);
        }
        Collections.reverse(frames);
        return frames;
    }

    List<Profile.Stack> stacks() {
        return samples.entrySet().stream()
                .map(entry -> new Profile.Stack(entry.getKey().owner, entry.getKey().frames, entry.getValue()))
                .sorted(Comparator.comparingLong(Profile.Stack::samples).reversed())
                .toList();
    }
}
