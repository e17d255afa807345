package io.github.rpcresources.executor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CpuLimitTest {
    @ParameterizedTest
    @ValueSource(strings = {"0.5", ".5", "500m", "25%", " 0.5 ", "500 m", "\t25 %\n"})
    void everyFormOfHalfACoreMeansTheSame(String text) {
        assertThat(CpuLimit.parse(text).toCores(2)).isEqualTo(0.5);
    }

    @Test
    void unlimitedIsInfinite() {
        assertThat(CpuLimit.parse(" Unlimited")).isEqualTo(CpuLimit.unlimited()).hasToString("unlimited");
        assertThat(CpuLimit.unlimited().toCores(2)).isInfinite();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "0", "0%", "0m", "-1", "101%", "NaN", "Infinity", "1e3", "0,5", "500M", "1 2", "half"})
    void anErrorNamesTheValueAndARightForm(String text) {
        assertThatThrownBy(() -> CpuLimit.parse(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll('"' + text + '"', "0.5", "500m", "50%", "unlimited");
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, -1, Double.NaN, Double.POSITIVE_INFINITY})
    void numbersThatCannotWorkAreRefused(double amount) {
        assertThatThrownBy(() -> CpuLimit.cores(amount)).hasMessageContaining("was " + amount);
        assertThatThrownBy(() -> CpuLimit.percent(amount)).hasMessageContaining("was " + amount);
    }

    @Property(seed = "17", tries = 300)
    void millicoresEqualCores(@ForAll @IntRange(min = 1, max = 512_000) int millicores) {
        assertThat(CpuLimit.parse(millicores + "m"))
                .isEqualTo(CpuLimit.parse(BigDecimal.valueOf(millicores, 3).toPlainString()))
                .hasSameHashCodeAs(CpuLimit.cores(millicores / 1000.0));
    }

    @Property(seed = "17", tries = 2000)
    void anyTextIsRefusedClearlyOrSurvivesPrinting(
            @ForAll @StringLength(max = 6) @Chars({'0', '1', '5', '9', '.', '%', 'm', ' ', '-', 'e'}) String text) {
        CpuLimit limit;
        try {
            limit = CpuLimit.parse(text);
        } catch (IllegalArgumentException e) {
            assertThat(e).hasMessageContainingAll('"' + text + '"', "500m");
            return;
        }
        assertThat(limit.toCores(2)).isPositive().isFinite();
        assertThat(CpuLimit.parse(limit.toString())).isEqualTo(limit);
    }
}
