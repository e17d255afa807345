package io.github.rpcresources.test;

import java.time.Duration;
import java.util.Locale;
import org.assertj.core.api.AssertProvider;
import org.jspecify.annotations.Nullable;

/** What one method's or route's calls cost together. Pass it to AssertJ's {@code assertThat}. */
public final class Cost implements AssertProvider<CostAssert> {
    private final String name;
    private final long calls;
    private final long refusals;
    private final long unmeasuredCalls;
    private final long cpuNanos;
    private final long allocatedBytes;

    Cost(String name, long calls, long refusals, long unmeasuredCalls, long cpuNanos, long allocatedBytes) {
        this.name = name;
        this.calls = calls;
        this.refusals = refusals;
        this.unmeasuredCalls = unmeasuredCalls;
        this.cpuNanos = cpuNanos;
        this.allocatedBytes = allocatedBytes;
    }

    Cost since(@Nullable Cost before) {
        return before == null
                ? this
                : new Cost(
                        name,
                        calls - before.calls,
                        refusals - before.refusals,
                        unmeasuredCalls - before.unmeasuredCalls,
                        cpuNanos - before.cpuNanos,
                        allocatedBytes - before.allocatedBytes);
    }

    /** Returns the name of the method or route. */
    public String name() {
        return name;
    }

    /** Returns how many calls began, refused ones included. */
    public long calls() {
        return calls;
    }

    /** Returns how many calls got no slot. */
    public long refusals() {
        return refusals;
    }

    /** Returns how many calls had work that was missed, or only sampled, so that the two totals cannot be relied on. */
    public long unmeasuredCalls() {
        return unmeasuredCalls;
    }

    /** Returns the CPU that was billed, work that the calls handed on included. */
    public Duration cpu() {
        return Duration.ofNanos(cpuNanos);
    }

    /** Returns the heap that the same work allocated. */
    public long allocatedBytes() {
        return allocatedBytes;
    }

    @Override
    public CostAssert assertThat() {
        return new CostAssert(this);
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%s: %d calls, %d refused, %.3f ms of CPU, %d bytes allocated",
                name,
                calls,
                refusals,
                cpuNanos / 1e6,
                allocatedBytes);
    }
}
