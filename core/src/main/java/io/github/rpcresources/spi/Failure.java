package io.github.rpcresources.spi;

/**
 * How a call ended, if not well.
 *
 * @param status what it is counted under, such as {@code UNAVAILABLE} or {@code 404}
 */
public record Failure(String status, Blame blame) {
    /** Whether a failure says that the server is unwell. */
    public enum Blame {
        /** The client cancelled, or asked for something wrong. That is counted, and is no finding. */
        CLIENT,
        /** The call ran out of time. */
        DEADLINE,
        /** The server failed. */
        SERVER
    }
}
