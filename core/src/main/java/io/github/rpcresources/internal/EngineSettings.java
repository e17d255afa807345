package io.github.rpcresources.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.github.rpcresources.batching.BatchingOptions;
import io.github.rpcresources.batching.internal.BatchingSettings;
import io.github.rpcresources.cpu.CpuOptions;
import io.github.rpcresources.cpu.internal.CpuSettings;
import io.github.rpcresources.executor.ExecutorOptions;
import io.github.rpcresources.executor.internal.ExecutorSettings;
import io.github.rpcresources.policy.CallerOptions;
import io.github.rpcresources.policy.MethodOptions;
import io.github.rpcresources.policy.internal.CallerRule;
import io.github.rpcresources.policy.internal.MethodMatch;
import io.github.rpcresources.policy.internal.MethodRule;
import io.github.rpcresources.policy.internal.MethodRules;
import io.github.rpcresources.slots.SlotOptions;
import io.github.rpcresources.slots.internal.PoolSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Every setting of an {@link Engine}, as one immutable value. Each part's record holds that part's defaults, and its
 * builder the checks, so a value is judged in the same way at startup and later.
 *
 * @param enabled false if no call is to be seen at all
 */
public record EngineSettings(
        boolean enabled,
        CpuSettings cpu,
        PoolSettings slots,
        ExecutorSettings executor,
        BatchingSettings batching,
        MethodRules methods,
        List<CallerRule> callers) {

    public static final EngineSettings DEFAULTS = new EngineSettings(
            true,
            CpuSettings.DEFAULTS,
            PoolSettings.DEFAULTS,
            ExecutorSettings.DEFAULTS,
            BatchingSettings.DEFAULTS,
            MethodRules.NONE,
            List.of());

    public static Builder builder() {
        return DEFAULTS.toBuilder();
    }

    public Builder toBuilder() {
        return new Builder(this);
    }

    private static EngineSettings switchedOff(ExecutorSettings executor) {
        CpuSettings.Builder unmeasured = CpuSettings.DEFAULTS.toBuilder();
        unmeasured.enabled(false).followAsync(false);
        return new EngineSettings(
                false,
                unmeasured.build(),
                PoolSettings.DEFAULTS,
                executor.unthrottled(),
                BatchingSettings.DEFAULTS,
                MethodRules.NONE,
                List.of());
    }

    /** Collects settings through the public options. A bad value throws at once. */
    public static final class Builder {
        private final CpuSettings.Builder cpu;
        private final PoolSettings.Builder slots;
        private final ExecutorSettings.Builder executor;
        private final BatchingSettings.Builder batching;
        private final Map<MethodMatch, MethodRule> rules = new LinkedHashMap<>();
        private final Map<String, CallerRule> callers = new LinkedHashMap<>();

        private boolean enabled;

        private Builder(EngineSettings from) {
            enabled = from.enabled;
            cpu = from.cpu.toBuilder();
            slots = from.slots.toBuilder();
            executor = from.executor.toBuilder();
            batching = from.batching.toBuilder();
            from.methods.all().forEach(rule -> rules.put(rule.match(), rule));
            from.callers.forEach(rule -> callers.put(rule.name(), rule));
        }

        public void enabled(boolean on) {
            enabled = on;
        }

        @CanIgnoreReturnValue
        public Builder cpu(Consumer<CpuOptions> settings) {
            settings.accept(cpu);
            return this;
        }

        @CanIgnoreReturnValue
        public Builder slots(Consumer<SlotOptions> settings) {
            settings.accept(slots);
            return this;
        }

        @CanIgnoreReturnValue
        public Builder executor(Consumer<ExecutorOptions> settings) {
            settings.accept(executor);
            return this;
        }

        @CanIgnoreReturnValue
        public Builder batching(Consumer<BatchingOptions> settings) {
            settings.accept(batching);
            return this;
        }

        /** Changes the entry for this match, or adds one. */
        @CanIgnoreReturnValue
        public Builder method(MethodMatch match, Consumer<MethodOptions> settings) {
            MethodRule known = rules.get(match);
            MethodRule.Builder rule = known != null ? known.toBuilder() : MethodRule.builder(match);
            settings.accept(rule);
            rules.put(match, rule.build());
            return this;
        }

        @CanIgnoreReturnValue
        public Builder removeMethod(MethodMatch match) {
            rules.remove(match);
            return this;
        }

        /** Adds an entry, or throws if its match is malformed or taken. */
        public void addMethod(String match, Consumer<MethodOptions> settings) {
            MethodMatch parsed = MethodMatch.parse(match);
            refuseIfTaken(match, rules.containsKey(parsed));
            method(parsed, settings);
        }

        /** Replaces the entry for this caller, or adds one. */
        @CanIgnoreReturnValue
        public Builder caller(String match, Consumer<CallerOptions> settings) {
            CallerRule.Builder options = CallerRule.builder(match);
            settings.accept(options);
            CallerRule rule = options.build();
            callers.put(rule.name(), rule);
            return this;
        }

        /** Adds an entry, or throws if its match is no name or is taken. */
        public void addCaller(String match, Consumer<CallerOptions> settings) {
            refuseIfTaken(match, callers.containsKey(CallerRule.nameIn(match)));
            caller(match, settings);
        }

        private static void refuseIfTaken(String match, boolean taken) {
            if (taken) {
                throw new IllegalArgumentException(
                        "'" + match + "' is matched twice. Give all its settings in one place");
            }
        }

        /** Throws {@link IllegalArgumentException} if settings contradict each other. */
        public EngineSettings build() {
            if (!enabled) {
                return switchedOff(executor.build());
            }
            return new EngineSettings(
                    true,
                    cpu.build(),
                    slots.build(),
                    executor.build(),
                    batching.build(),
                    new MethodRules(List.copyOf(rules.values())),
                    List.copyOf(callers.values()));
        }
    }
}
