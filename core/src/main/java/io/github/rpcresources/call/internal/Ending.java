package io.github.rpcresources.call.internal;

/** Who has ended a call. All but the first leave it <em>abandoned</em>, and the last three are <em>stops</em> by the server. */
public enum Ending {
    APP("OK"),
    CLIENT("CANCELLED"),
    TIMEOUT("DEADLINE_EXCEEDED"),
    MAX_CPU("RESOURCE_EXHAUSTED"),
    OPERATOR("CANCELLED");

    private final String status;

    Ending(String status) {
        this.status = status;
    }

    /** Returns the name of the gRPC status that a stop gives the client. */
    public String status() {
        return status;
    }
}
