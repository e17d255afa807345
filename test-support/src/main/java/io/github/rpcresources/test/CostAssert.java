package io.github.rpcresources.test;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.Locale;
import org.assertj.core.api.AbstractObjectAssert;

/** Assertions on a {@link Cost}. A budget is never met by making no call, or by calls that could not be measured. */
public final class CostAssert extends AbstractObjectAssert<CostAssert, Cost> {
    CostAssert(Cost actual) {
        super(actual, CostAssert.class);
    }

    /** Checks how many calls began, refused ones included. */
    @CanIgnoreReturnValue
    public CostAssert hadCalls(long expected) {
        return check(actual.calls() == expected, expected + " calls");
    }

    /** Checks how many calls got no slot. */
    @CanIgnoreReturnValue
    public CostAssert hadRefusals(long expected) {
        return called().check(actual.refusals() == expected, expected + " refusals");
    }

    /** Checks that every call got a slot. */
    @CanIgnoreReturnValue
    public CostAssert hadNoRefusals() {
        return hadRefusals(0);
    }

    /** Checks the CPU of all the calls together. */
    @CanIgnoreReturnValue
    public CostAssert usedCpuAtMost(Duration budget) {
        return measured().check(actual.cpu().compareTo(budget) <= 0, "at most " + millis(budget) + " of CPU");
    }

    /** Checks the CPU of all the calls together, as to show that their work is billed to them. */
    @CanIgnoreReturnValue
    public CostAssert usedCpuAtLeast(Duration least) {
        return measured().check(actual.cpu().compareTo(least) >= 0, "at least " + millis(least) + " of CPU");
    }

    /** Checks the allocation of all the calls together. */
    @CanIgnoreReturnValue
    public CostAssert allocatedAtMost(long bytes) {
        return measured()
                .check(actual.allocatedBytes() > 0, "allocation to be measured, which needs the module jdk.management")
                .check(actual.allocatedBytes() <= bytes, "at most " + bytes + " bytes allocated");
    }

    private CostAssert called() {
        return check(actual.calls() > 0, "a call");
    }

    private CostAssert measured() {
        return called().check(
                        actual.unmeasuredCalls() == 0,
                        "every call to be measured. Some ran on virtual threads or on a pool whose work is not charged to calls, or rpc-resources.cpu.enabled is false");
    }

    private CostAssert check(boolean holds, String expected) {
        if (!holds) {
            throw failure("%nExpected %s%nbut found %s", expected, actual);
        }
        return this;
    }

    private static String millis(Duration time) {
        return String.format(Locale.ROOT, "%.3f ms", time.toNanos() / 1e6);
    }
}
