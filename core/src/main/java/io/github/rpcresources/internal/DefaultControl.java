package io.github.rpcresources.internal;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.call.internal.Cancellation;
import io.github.rpcresources.call.internal.RunningCalls;
import io.github.rpcresources.profile.internal.Profiler;
import io.github.rpcresources.spi.Control;
import io.github.rpcresources.spi.ControlException;
import io.github.rpcresources.spi.ControlException.Kind;
import io.github.rpcresources.spi.Profile;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Carries out an operator's requests, and puts the reason into words where one cannot be. */
final class DefaultControl implements Control {

    private final Profiler profiler;
    private final RunningCalls calls;

    DefaultControl(Profiler profiler, RunningCalls calls) {
        this.profiler = profiler;
        this.calls = calls;
    }

    @Override
    public Profile profile(Profile.Mode mode, Duration duration, @Nullable String owner, BooleanSupplier shuttingDown)
            throws ControlException {
        return profiler.take(mode, duration, owner, shuttingDown);
    }

    @Override
    public String cancel(String id) throws ControlException {
        Optional<ActiveCall> call = calls.find(id);
        String method = call.map(found -> found.watch().name()).orElse("");
        return switch (call.map(ActiveCall::cancel).orElse(Cancellation.NO_SUCH_CALL)) {
            case DONE -> method;
            case NO_SUCH_CALL ->
                throw new ControlException(
                        Kind.NOT_FOUND,
                        "No call with the id '" + id
                                + "' is running here. The ids are under cpu.runningCalls in the rpcresources endpoint");
            case NOT_AN_RPC ->
                throw new ControlException(
                        Kind.BAD_REQUEST,
                        "Call " + id + " is an HTTP request or a job, for " + method + ". Only RPCs can be cancelled");
            case NOT_STARTED ->
                throw new ControlException(
                        Kind.BUSY,
                        "Call " + id + " of " + method
                                + " has yet to get a thread, and cannot be cancelled until it has");
            case WORK_GOES_ON ->
                throw new ControlException(
                        Kind.TOO_LATE,
                        "Call " + id + " has ended already, and its work goes on, since " + method
                                + " has on-cancel: continue");
        };
    }
}
