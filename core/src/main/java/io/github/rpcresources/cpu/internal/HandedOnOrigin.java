package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.policy.Priority;
import org.jspecify.annotations.Nullable;

/** Whom a task on one of the app's executors works for. Nobody is known to wait for it, so it outlives a cancel. */
record HandedOnOrigin(Origin submitter) implements Origin {
    @Override
    public @Nullable Priority givenPriority() {
        return submitter.givenPriority();
    }

    @Override
    public @Nullable Origin openCall() {
        return submitter.openCall();
    }

    @Override
    public @Nullable Origin call() {
        return submitter.call();
    }

    @Override
    public boolean isPartOfCall() {
        return false;
    }
}
