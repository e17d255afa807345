package io.github.rpcresources.spi;

import java.util.List;
import java.util.stream.Collectors;

/**
 * The stacks that were sampled, most often first.
 *
 * @param seconds how long sampling lasted, which is less than was asked if its memory ran out or shutdown began
 */
public record Profile(double seconds, List<Stack> stacks) {
    /** One owner's samples of one stack. Its frames read {@code pkg.Class.method:line}, outermost first. */
    public record Stack(String owner, List<String> frames, long samples) {}

    /** Returns the form that flame graph tools read: a line for each stack, with its owner as the outermost frame. */
    public String collapsed() {
        return stacks.stream()
                .map(stack -> stack.owner.replace(';', ',') + ";" + String.join(";", stack.frames) + " " + stack.samples
                        + "\n")
                .collect(Collectors.joining());
    }
}
