package io.github.rpcresources.call.internal;

import io.github.rpcresources.call.CallHandle;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.time.TimeKind;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The handle that a handler gets while the resources are switched off, so that it works as it does with them on. */
public final class UnseenCall implements CallHandle {
    private final BooleanSupplier ended;

    public UnseenCall(BooleanSupplier ended) {
        this.ended = ended;
    }

    @Override
    public String method() {
        return "unknown";
    }

    @Override
    public Priority priority() {
        return Priority.NORMAL;
    }

    @Override
    public Optional<String> caller() {
        return Optional.empty();
    }

    @Override
    public boolean hasEnded() {
        return ended.getAsBoolean();
    }

    @Override
    public Optional<Duration> cpu() {
        return Optional.empty();
    }

    @Override
    public OptionalLong allocatedBytes() {
        return OptionalLong.empty();
    }

    @Override
    public Map<TimeKind, Duration> waits() {
        return Map.of();
    }

    @Override
    public Executor executor(Executor executor) {
        return executor;
    }

    @Override
    public Runnable runnable(Runnable task) {
        return task;
    }

    @Override
    public <T extends @Nullable Object> Callable<T> callable(Callable<T> task) {
        return task;
    }

    @Override
    public <T extends @Nullable Object> Supplier<T> supplier(Supplier<T> supplier) {
        return supplier;
    }

    @Override
    public <T extends @Nullable Object, R extends @Nullable Object> Function<T, R> function(Function<T, R> function) {
        return function;
    }

    @Override
    public <T extends @Nullable Object> Consumer<T> consumer(Consumer<T> consumer) {
        return consumer;
    }
}
