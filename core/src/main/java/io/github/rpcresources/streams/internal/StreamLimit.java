package io.github.rpcresources.streams.internal;

/** A limit that ends a stream. */
public enum StreamLimit {
    MEMORY_LIMIT("was ended, since its reader was behind and unsent messages had reached streams.memory-limit"),
    STALL_TIMEOUT("was ended, since its reader had taken nothing for as long as streams.stall-timeout");

    private final String description;

    StreamLimit(String description) {
        this.description = description;
    }

    /** Returns the rest of a sentence that begins with the call. */
    public String describe() {
        return description;
    }
}
