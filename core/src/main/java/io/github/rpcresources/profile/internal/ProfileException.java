package io.github.rpcresources.profile.internal;

/** Says why no profile was taken, in words for the operator. */
public final class ProfileException extends Exception {
    /** Whose fault it is. */
    public enum Kind {
        BAD_REQUEST,
        BUSY,
        UNAVAILABLE
    }

    private final Kind kind;

    public ProfileException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    ProfileException(String message, Throwable cause) {
        super(message + ": " + cause, cause);
        this.kind = Kind.UNAVAILABLE;
    }

    public Kind kind() {
        return kind;
    }
}
