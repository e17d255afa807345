package io.github.rpcresources.advice;

/**
 * Whether the last minute needs attention, in a word and in a sentence.
 *
 * @param text why, for a person to read
 */
public record Verdict(Level level, String text) {
    /** From best to worst. */
    public enum Level {
        /** There was enough to go by, and nothing is wrong. */
        GOOD,
        /** There is no finding, but it is too soon to tell, or calls have been queueing. */
        UNCLEAR,
        /** There is advice, or calls were refused. */
        ATTENTION
    }
}
