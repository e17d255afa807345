package io.github.rpcresources.spi;

import io.github.rpcresources.time.TimeKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stacks that were sampled, most often first.
 *
 * @param seconds how long sampling lasted, which is less than was asked if its memory ran out or shutdown began
 * @param tooFewSamples whether there are so few that their shares are chance
 */
public record Profile(double seconds, List<Stack> stacks, Mode mode, boolean tooFewSamples) {
    private static final int ENOUGH_SAMPLES = 20;

    /** What is sampled. */
    public enum Mode {
        /** Threads that are running Java code. */
        CPU,
        /** Open calls, whatever they are doing. */
        WALL
    }

    /**
     * One owner's samples of one stack. Its frames read {@code pkg.Class.method:line}, outermost first.
     *
     * @param kind in a wall profile, what the call was doing
     * @param holder for a lock, the thread that held it, if one was found
     */
    public record Stack(
            String owner,
            List<String> frames,
            long samples,
            @Nullable TimeKind kind,
            @Nullable Holder holder) {}

    /**
     * Where the thread that held a lock was most often found.
     *
     * @param owner what that thread was working for, or else its pool of threads
     * @param inferred true for a waiter on a virtual thread, for which the JVM does not tell the holder
     */
    public record Holder(String owner, String thread, List<String> frames, boolean inferred) {}

    /** Returns a profile that says whether it has samples enough. */
    public static Profile of(Mode mode, Duration lasted, List<Stack> stacks) {
        long samples = stacks.stream().mapToLong(Stack::samples).sum();
        return new Profile(lasted.toMillis() / 1000.0, stacks, mode, samples < ENOUGH_SAMPLES);
    }

    /**
     * Returns the form that flame graph tools read: a line for each stack, with its owner as the outermost frame. The frames of a
     * lock's holder follow the waiter's.
     */
    public String collapsed() {
        StringBuilder text = new StringBuilder();
        for (Stack stack : stacks) {
            List<String> frames = new ArrayList<>(List.of(stack.owner));
            frames.addAll(stack.frames);
            if (stack.holder != null) {
                frames.add("(held by " + stack.holder.owner + ")");
                frames.addAll(stack.holder.frames);
            }
            frames.replaceAll(frame -> frame.replace(';', ','));
            text.append(String.join(";", frames))
                    .append(' ')
                    .append(stack.samples)
                    .append('\n');
        }
        return text.toString();
    }
}
