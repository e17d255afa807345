package io.github.rpcresources.metrics.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class BucketsTest {
    @Property(seed = "23", tries = 500)
    void aValuesBucketIsInOrderAndItsMiddleIsWithinTheStatedError(@ForAll long seed) {
        var random = new Random(seed);
        long value = 1 + (random.nextLong(Buckets.MAX_VALUE) >>> random.nextInt(53));

        int index = Buckets.indexOf(value);

        assertThat(index).isLessThan(Buckets.COUNT);
        assertThat(index - Buckets.indexOf(value - 1)).isBetween(0, 1);
        assertThat(Buckets.middle(index)).isCloseTo((double) value, withinPercentage(1.6));
    }

    @Test
    void aValueOfSixSignificantBitsIsTheUpperEdgeOfItsBucket() {
        for (int shift = 0; shift < 47; shift++) {
            for (long bits = 1; bits < 64; bits++) {
                long value = bits << shift;
                assertThat(Buckets.countUpTo(value))
                        .isEqualTo(Buckets.indexOf(value + 1))
                        .isEqualTo(Buckets.indexOf(value) + 1);
            }
        }
    }
}
