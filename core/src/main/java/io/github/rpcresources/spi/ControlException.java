package io.github.rpcresources.spi;

/** Says why a {@link Control} did not do what was asked, in words for the operator. */
public final class ControlException extends Exception {

    /** What stood in the way. */
    public enum Kind {
        /** The request can never succeed. */
        BAD_REQUEST,
        /** What it names is not here, or no longer. */
        NOT_FOUND,
        /** What it names is past the point at which this could be done. */
        TOO_LATE,
        /** Another such request is under way. */
        BUSY,
        /** This process cannot do it now. */
        UNAVAILABLE
    }

    private final Kind kind;

    /** Creates an exception with a message that says what to do instead. */
    public ControlException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    /** Creates an exception of the kind {@link Kind#UNAVAILABLE}, whose message ends with the cause. */
    public ControlException(String message, Throwable cause) {
        super(message + ": " + cause, cause);
        this.kind = Kind.UNAVAILABLE;
    }

    /** Returns what stood in the way. */
    public Kind kind() {
        return kind;
    }
}
