package io.github.rpcresources.call.internal;

/** Who has ended a call. All but the first leave it <em>abandoned</em>, and all but the first two are <em>stops</em> by the server. */
public enum Ending {
    APP("OK"),
    CLIENT("CANCELLED"),
    TIMEOUT("DEADLINE_EXCEEDED"),
    MAX_CPU("RESOURCE_EXHAUSTED"),
    OPERATOR("CANCELLED"),
    MEMORY_LIMIT("RESOURCE_EXHAUSTED"),
    STALL_TIMEOUT("RESOURCE_EXHAUSTED");

    private final String status;

    Ending(String status) {
        this.status = status;
    }

    /** Returns the name of the gRPC status that a stop gives the client. */
    public String status() {
        return status;
    }

    /** Returns whether the call is stopped for what its client has left unread, which there is then no point in waiting for. */
    public boolean isForUnsentBytes() {
        return this == MEMORY_LIMIT || this == STALL_TIMEOUT;
    }
}
