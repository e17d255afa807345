package io.github.rpcresources.executor.internal;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.executor.CpuLimit;
import io.github.rpcresources.policy.Priority;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ThrottlesTest {
    private final SteppedPolicy steps = new SteppedPolicy(1, group -> group.cpuLimit(CpuLimit.cores(0.5)));
    private final Throttles throttles = steps.policy.throttles;

    private ThrottleReason check(String group, Priority priority) {
        throttles.beginRound(steps.now());
        return throttles.check(steps.group(group).runQueue(priority), steps.now());
    }

    @Test
    void aGroupInDebtIsHeldBackUntilTheTimeThatIsAskedFor() {
        steps.compute(steps.start("jobs"), ofMillis(40));

        assertThat(check("other", Priority.NORMAL)).isNull();
        assertThat(check("jobs", Priority.CRITICAL)).isEqualTo(ThrottleReason.CPU_LIMIT);

        steps.clocks.pass(Duration.ofNanos(throttles.reviewInNanos()));
        assertThat(check("jobs", Priority.CRITICAL)).isNull();
        assertThat(throttles.reviewInNanos()).isEqualTo(Throttles.NEVER);
    }

    @Test
    void aFullHeapHoldsBackOnlyLowPrioritiesAndIsLookedAtAgain() {
        steps.heap.shareAfterCollection = 1;

        assertThat(check("jobs", Priority.NORMAL)).isNull();
        assertThat(check("jobs", Priority.LOW)).isEqualTo(ThrottleReason.HEAP_THRESHOLD);
        assertThat(throttles.reviewInNanos()).isLessThan(ofSeconds(1).toNanos());
    }

    @Test
    void onceLiftedNeitherADebtNorTheHeapWaitHoldsATaskBack() {
        steps.compute(steps.start("jobs"), ofSeconds(1));
        steps.heap.shareAfterCollection = 1;

        throttles.lift();

        assertThat(check("jobs", Priority.LOW)).isNull();
    }
}
