package io.github.rpcresources.spi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NamesTest {
    @ParameterizedTest
    @ValueSource(strings = {"shop.v1.Cart/Get", "GET /carts/{id}", "größe", "\uD83D\uDE00", ""})
    void aPrintableNameIsKept(String name) {
        assertThat(Names.clean(name)).isEqualTo(name);
        assertThat(Names.cleanAndDistinct(name)).isEqualTo(name);
    }

    @ParameterizedTest
    @ValueSource(ints = {'\n', '\r', 0, 0x1B, 0x2028, 0x202E, 0xD83D})
    void whatCouldBreakOrDisguiseALogLineIsReplaced(int unit) {
        assertThat(Names.clean("a" + (char) unit + "b")).isEqualTo("a\uFFFDb");
    }

    @Test
    void aLongNameIsCutBetweenCharacters() {
        String face = "\uD83D\uDE00";

        assertThat(Names.clean(face.repeat(1000))).isEqualTo(face.repeat(Names.MAX_LENGTH));
    }

    @Test
    void namesThatDifferStayApartEvenFromEachOthersCleanedForms() {
        String longest = "a".repeat(Names.MAX_LENGTH);
        List<String> names = List.of(
                longest,
                longest + "b",
                longest + "c",
                Names.cleanAndDistinct(longest + "b"),
                "a\n",
                "a\r",
                "a\uFFFD",
                Names.cleanAndDistinct("a\n"));

        assertThat(names)
                .map(Names::cleanAndDistinct)
                .doesNotHaveDuplicates()
                .allMatch(name -> name.equals(Names.clean(name)));
    }
}
