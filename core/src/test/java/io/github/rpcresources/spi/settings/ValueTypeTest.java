package io.github.rpcresources.spi.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.rpcresources.policy.SlotMode;
import java.time.Duration;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Also covers {@link Durations}. */
class ValueTypeTest {
    private static final List<ValueType<?>> ALL =
            Settings.KEYS.stream().<ValueType<?>>map(Key::type).distinct().toList();

    @ParameterizedTest
    @CsvSource({"true,true", "ON,true", "Yes,true", "1,true", "False,false", "off,false", "NO,false", "0,false"})
    void aSwitchTakesTheWordsThatSpringTakes(String text, boolean on) {
        assertThat(ValueType.SWITCH.parse(text)).isEqualTo(on);
    }

    @ParameterizedTest
    @CsvSource({"8,8", "+8,8", "010,10", "0x10,16", "10 000,10000", "-1,-1"})
    void aCountIsDecimalUnlessItSaysOtherwise(String text, int count) {
        assertThat(ValueType.COUNT.parse(text)).isEqualTo(count);
    }

    @ParameterizedTest
    @ValueSource(strings = {"until-closed", "UNTIL_CLOSED", "untilClosed", "until closed"})
    void aConstantMayHaveAnythingBetweenItsWords(String text) {
        assertThat(ValueType.oneOf(SlotMode.class).parse(text)).isEqualTo(SlotMode.UNTIL_CLOSED);
    }

    @Test
    void aBareNumberIsMillisecondsUnlessTheUnitIsNeeded() {
        assertThat(ValueType.TIME.parse("30")).hasMillis(30);
        assertThat(ValueType.TIME_WITH_UNIT.parse("0")).isZero();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ValueType.TIME_WITH_UNIT.parse("30"))
                .withMessage("Write a number and a unit of time, such as 500ms or 2s");
    }

    @ParameterizedTest
    @CsvSource({"PT90S,90s", "PT2H,2h", "PT0S,0s", "PT-48H,-2d", "PT0.0015S,1500us"})
    void aTimeIsWrittenInItsLongestWholeUnit(Duration time, String text) {
        assertThat(Durations.format(time)).isEqualTo(text);
    }

    @Property(seed = "1", tries = 200)
    void aSizeOrATimeReadsBackAsItWasWritten(@ForAll long number, @ForAll @IntRange(max = 45) int shift) {
        long bytes = number << shift;
        Duration time = Duration.ofNanos(number).multipliedBy(shift % 10);

        assertThat(ValueType.SIZE.parse(ValueType.SIZE.format(bytes))).isEqualTo(bytes);
        assertThat(ValueType.TIME.parse(ValueType.TIME.format(time))).isEqualTo(time);
    }

    @Property(seed = "1", tries = 200)
    void anyTextIsAValueOrGetsARightForm(
            @ForAll @Chars({'9', '0', '.', '-', 'e', 'x', 'T', 'B', 'd', 'P', '%', ' '}) @StringLength(max = 24)
                    String text) {
        for (ValueType<?> type : ALL) {
            try {
                Object value = type.parse(text);
                assertThat(value).isInstanceOf(type.javaType());
            } catch (IllegalArgumentException e) {
                assertThat(e).hasMessage(type.howToWrite());
            }
        }
    }
}
