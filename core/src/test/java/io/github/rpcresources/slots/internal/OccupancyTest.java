package io.github.rpcresources.slots.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Also covers the counting of a {@link MethodLimit}. The races are in {@link DefaultSlotPoolModelCheckTest}. */
class OccupancyTest {
    private final Occupancy occupancy = new Occupancy();

    @Test
    void anArrivalFindsTheHoldersPlusTheWaiters() {
        assertThat(occupancy.take(null)).isZero();
        occupancy.addWaiter();

        assertThat(occupancy.take(null)).isEqualTo(2);
        assertThat(occupancy.inUse()).isEqualTo(2);
        assertThat(occupancy.waiting()).isOne();
    }

    @Test
    void aFreeSlotIsKeptForAWaiterAndWhoeverFreesItHearsOfThat() {
        occupancy.take(null);
        occupancy.addWaiter();

        assertThat(occupancy.giveBack(null)).isTrue();
        assertThat(occupancy.takeIfNobodyWaits(null, 1)).isEqualTo(-1);
        assertThat(occupancy.takeForWaiter(null, 1)).isTrue();
        assertThat(occupancy.giveBack(null)).isFalse();
        assertThat(occupancy.depth()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"1, 5", "5, 1"})
    void aSlotThatEitherLimitDeniesIsTakenFromNeither(int poolSlots, int methodSlots) {
        var methodLimit = new MethodLimit(methodSlots);

        assertThat(occupancy.takePastWaiters(methodLimit, poolSlots)).isTrue();
        assertThat(occupancy.takePastWaiters(methodLimit, poolSlots)).isFalse();

        assertThat(occupancy.inUse()).isOne();
        assertThat(methodLimit.inUse()).isOne();
    }

    @Test
    void aLiftedMethodLimitDeniesNothingAndGoesOnCounting() {
        var methodLimit = new MethodLimit(1);
        occupancy.take(methodLimit);

        methodLimit.lift();

        assertThat(occupancy.takePastWaiters(methodLimit, 5)).isTrue();
        assertThat(methodLimit.inUse()).isEqualTo(2);
    }
}
