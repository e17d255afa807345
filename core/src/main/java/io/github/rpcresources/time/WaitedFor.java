package io.github.rpcresources.time;

import org.jspecify.annotations.Nullable;

/**
 * One thing that calls have waited for.
 *
 * @param name an outgoing call's method, a slot pool or a connection pool, or else the class whose code waited
 * @param holder for a lock, the method, route, job, task group or thread pool that held it, if that is known
 * @param share its part of all the calls' time, from 0 to 1
 */
public record WaitedFor(
        TimeKind kind, String name, @Nullable String holder, double share) {}
