package io.github.rpcresources.call.internal;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.call.CallHandle;
import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.cpu.internal.Account;
import io.github.rpcresources.cpu.internal.AccountStack;
import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.cpu.internal.DefaultWorkContext;
import io.github.rpcresources.cpu.internal.Ledger;
import io.github.rpcresources.cpu.internal.Origin;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.streams.internal.Sender;
import io.github.rpcresources.time.TimeKind;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The app's handle on an {@link ActiveCall}. */
public final class BoundCall implements CallHandle {
    private final ActiveCall call;
    private final DefaultWorkContext workContext;

    private BoundCall(ActiveCall call, DefaultWorkContext workContext) {
        this.call = call;
        this.workContext = workContext;
    }

    /** Returns the handle on the call that this thread works for, if any. */
    public static Optional<CallHandle> current(Ledger ledger) {
        AccountStack accountStack = ledger.accountStack();
        Account account = accountStack.followed();
        ActiveCall billed = ActiveCall.behind(account);
        if (billed != null && !billed.isJob()) {
            // In a request's task, the account is not the call itself.
            return Optional.of(new BoundCall(billed, new DefaultWorkContext(ledger, account, billed)));
        }
        Origin origin = accountStack.origin();
        return origin != null && origin.call() instanceof ActiveCall named
                ? Optional.of(new BoundCall(named, named.workContext()))
                : Optional.empty();
    }

    @Override
    public String method() {
        return call.name();
    }

    @Override
    public Priority priority() {
        return call.priority();
    }

    @Override
    public Optional<String> caller() {
        return Optional.ofNullable(call.caller()).map(CallerAccount::name);
    }

    @Override
    public boolean hasEnded() {
        return call.hasEnded();
    }

    @Override
    public Optional<Duration> cpu() {
        long nanos = call.usage().cpuNanos();
        return nanos < 0 ? Optional.empty() : Optional.of(Duration.ofNanos(nanos));
    }

    @Override
    public OptionalLong allocatedBytes() {
        long bytes = call.usage().allocatedBytes();
        return bytes < 0 ? OptionalLong.empty() : OptionalLong.of(bytes);
    }

    @Override
    public Map<TimeKind, Duration> waits() {
        Map<TimeKind, Duration> waits = new EnumMap<>(TimeKind.class);
        call.usage().waitNanos().forEach((kind, nanos) -> waits.put(kind, Duration.ofNanos(nanos)));
        return Collections.unmodifiableMap(waits);
    }

    /** A task group looks at the thread that submits, so that works for the call too. */
    @Override
    public Executor executor(Executor executor) {
        requireNonNull(executor, "executor");
        return task -> {
            Runnable bound = runnable(task);
            workContext.run(() -> executor.execute(() -> Sender.current().runOn(executor, bound)));
        };
    }

    @Override
    public Runnable runnable(Runnable task) {
        return workContext.wrap(requireNonNull(task, "task"));
    }

    @Override
    public <T extends @Nullable Object> Callable<T> callable(Callable<T> task) {
        requireNonNull(task, "task");
        return () -> {
            try (CpuScope scope = workContext.begin()) {
                return task.call();
            }
        };
    }

    @Override
    public <T extends @Nullable Object> Supplier<T> supplier(Supplier<T> supplier) {
        requireNonNull(supplier, "supplier");
        return () -> {
            try (CpuScope scope = workContext.begin()) {
                return supplier.get();
            }
        };
    }

    @Override
    public <T extends @Nullable Object, R extends @Nullable Object> Function<T, R> function(Function<T, R> function) {
        requireNonNull(function, "function");
        return value -> {
            try (CpuScope scope = workContext.begin()) {
                return function.apply(value);
            }
        };
    }

    @Override
    public <T extends @Nullable Object> Consumer<T> consumer(Consumer<T> consumer) {
        requireNonNull(consumer, "consumer");
        return value -> workContext.run(() -> consumer.accept(value));
    }

    @Override
    public String toString() {
        return "call of " + method();
    }
}
