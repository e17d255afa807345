package io.github.rpcresources.spi;

/** What a call is a call of: a method or a route. It comes from {@link Calls}, and is not for implementing. */
public interface Operation {
    /** Returns the name of the row in which its calls count. */
    String name();
}
