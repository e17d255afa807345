package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.policy.Priority;
import org.jspecify.annotations.Nullable;

/**
 * Whom a task on one of the app's executors works for. Nobody is known to wait for it, so it outlives a cancel.
 *
 * @param mayStopWithCall whether the call was open when the task was submitted
 */
record HandedOnOrigin(Origin submitter, boolean mayStopWithCall) implements Origin {
    static HandedOnOrigin submittedBy(Origin origin) {
        return new HandedOnOrigin(
                origin instanceof HandedOnOrigin task ? task.submitter : origin, origin.openCall() != null);
    }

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
