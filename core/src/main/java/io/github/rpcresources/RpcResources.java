package io.github.rpcresources;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.batching.BatchingOptions;
import io.github.rpcresources.call.CallHandle;
import io.github.rpcresources.cpu.CpuLedger;
import io.github.rpcresources.cpu.CpuOptions;
import io.github.rpcresources.executor.ExecutorOptions;
import io.github.rpcresources.executor.PriorityExecutor;
import io.github.rpcresources.metrics.Metrics;
import io.github.rpcresources.policy.CallerOptions;
import io.github.rpcresources.policy.MethodOptions;
import io.github.rpcresources.slots.SlotOptions;
import io.github.rpcresources.slots.Slots;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.StarterKeys;
import io.github.rpcresources.streams.StreamOptions;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The one object that owns the CPU ledger, the slot pools, the task executor and batching. Make one per process, and
 * wire it to servers and channels with {@code GrpcResources}. In Spring Boot it is a bean. Not for implementing.
 *
 * <pre>{@code
 * RpcResources resources = RpcResources.builder()
 *         .slots(slots -> slots.adaptiveLimit())
 *         .method("shop.v1.Cart/Checkout", method -> method.priority(Priority.CRITICAL))
 *         .build();
 * }</pre>
 */
public interface RpcResources extends AutoCloseable {
    /** Returns a builder whose defaults only measure. */
    static Builder builder() {
        return new Builder();
    }

    /** Returns the ledger, to bill code to a name or to follow an RPC's work onto other threads. */
    CpuLedger cpu();

    /**
     * Returns a handle on the RPC or HTTP request that this thread is working for, if there is one. Resources that are
     * {@linkplain Builder#enabled switched off} cannot tell, and always give one that leaves work as it is.
     */
    Optional<CallHandle> currentCall();

    /** Returns the slot pools, to limit and watch any scarce thing. */
    Slots slots();

    /** Returns the executor of the configured task groups. */
    PriorityExecutor executor();

    /** Returns the app's own counters and histograms. */
    Metrics metrics();

    /** Returns all the figures as they now stand. Reading resets nothing, and holds up no call. */
    ResourcesSnapshot snapshot();

    /**
     * Refuses waiters, gives accepted tasks up to {@code grace} to finish, and stops every thread. Stop servers first.
     */
    void close(Duration grace);

    /** Closes with a grace period of 30 seconds. */
    @Override
    void close();

    /** Collects settings. Each method may be called many times, and a bad value throws at once. */
    final class Builder {
        private final Settings.Builder collected = Settings.builder();

        private Builder() {}

        /**
         * With false, no call is measured, held back or refused, and no task is throttled, whatever else is set. Task groups
         * keep their {@code maxConcurrency} and {@code memoryLimit}, and the app's own slot pools their limits.
         */
        @CanIgnoreReturnValue
        public Builder enabled(boolean enabled) {
            collected.general().set(StarterKeys.ENABLED, enabled);
            return this;
        }

        /** Configures the CPU ledger. */
        @CanIgnoreReturnValue
        public Builder cpu(Consumer<CpuOptions> settings) {
            collected.cpu(settings);
            return this;
        }

        /** Configures the server's slot pool, which is named {@code grpc}. */
        @CanIgnoreReturnValue
        public Builder slots(Consumer<SlotOptions> settings) {
            collected.slots(settings);
            return this;
        }

        /** Configures the task executor and its groups. */
        @CanIgnoreReturnValue
        public Builder executor(Consumer<ExecutorOptions> settings) {
            collected.executor(settings);
            return this;
        }

        /** Configures write batching and read-ahead. */
        @CanIgnoreReturnValue
        public Builder batching(Consumer<BatchingOptions> settings) {
            collected.batching(settings);
            return this;
        }

        /** Configures what happens when a stream's reader is slower than its sender. */
        @CanIgnoreReturnValue
        public Builder streams(Consumer<StreamOptions> settings) {
            collected.streams(settings);
            return this;
        }

        /** With true, every reply carries the server's load, for clients that balance by it. */
        @CanIgnoreReturnValue
        public Builder loadReports(boolean enabled) {
            collected.general().set(StarterKeys.LOAD_REPORTS, enabled);
            return this;
        }

        /**
         * Configures one method, as in {@code shop.v1.Cart/Get}, or all of a service, as in {@code shop.v1.Cart/*}.
         * Per setting, the exact name wins.
         *
         * @throws IllegalArgumentException if the match is malformed, or was given before
         */
        @CanIgnoreReturnValue
        public Builder method(String match, Consumer<MethodOptions> settings) {
            collected.method(match, settings);
            return this;
        }

        /**
         * Configures the caller of one name. The name {@code other} stands for the rest: its weight is that of callers that have
         * no name and of new ones, and its caps hold for all callers that are not configured, together.
         *
         * @throws IllegalArgumentException if the match is not a name, or was given before
         */
        @CanIgnoreReturnValue
        public Builder caller(String match, Consumer<CallerOptions> settings) {
            collected.caller(match, settings);
            return this;
        }

        /** Starts the parts. The result has a background thread until it is closed. */
        public RpcResources build() {
            return Spi.start(collected.build());
        }
    }
}
