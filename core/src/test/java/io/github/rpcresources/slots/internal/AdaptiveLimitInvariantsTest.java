package io.github.rpcresources.slots.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.slots.internal.Invariant.Breach;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The adaptive limit against a server with none, on generated {@link Scenario}s. */
@Tag("matrix")
class AdaptiveLimitInvariantsTest {
    @Test
    void holdOnAFewScenarios() {
        check(24);
    }

    @Test
    void holdOnAThousandScenarios() {
        check(1000);
    }

    private static void check(int scenarios) {
        List<Breach> breaches = LongStream.range(0, scenarios)
                .parallel()
                .mapToObj(seed -> Invariant.breachesIn(Scenario.of(seed)))
                .flatMap(List::stream)
                .toList();

        assertThat(Invariant.values())
                .allSatisfy(invariant -> assertThat(breaches)
                        .filteredOn(breach -> breach.invariant() == invariant)
                        .hasSizeLessThanOrEqualTo((int) Math.ceil(invariant.knownShare * scenarios)));
    }
}
