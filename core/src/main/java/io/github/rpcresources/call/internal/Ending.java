package io.github.rpcresources.call.internal;

/** Who has ended a call. All but the first leave it <em>abandoned</em>, and the last three are <em>stops</em> by the server. */
public enum Ending {
    APP,
    CLIENT,
    TIMEOUT,
    MAX_CPU,
    OPERATOR
}
