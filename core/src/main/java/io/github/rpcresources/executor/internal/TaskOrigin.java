package io.github.rpcresources.executor.internal;

import io.github.rpcresources.cpu.internal.Origin;
import io.github.rpcresources.policy.Priority;
import org.jspecify.annotations.Nullable;

/**
 * Whom a task works for. It has the priority of the call that submitted it for as long as that is open, and so may be
 * waiting for it. Otherwise it has its own.
 */
record TaskOrigin(Priority own, @Nullable Origin call) implements Origin {
    @Override
    public Priority priority() {
        Origin open = openCall();
        return open == null ? own : open.priority();
    }

    @Override
    public @Nullable Origin openCall() {
        return call == null ? null : call.openCall();
    }

    boolean isOpenCriticalCall() {
        Origin open = openCall();
        return open != null && open.priority() == Priority.CRITICAL;
    }
}
