package io.github.rpcresources.spi.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.policy.internal.HeaderNames;
import io.github.rpcresources.policy.internal.MethodMatch;
import io.github.rpcresources.testing.Rpc;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Also covers {@link OperationRule}, {@link MethodMatch} and {@link HeaderNames}. */
class OperationRulesTest {
    @Test
    void perSettingTheExactNameWins() {
        OperationRules<MethodMatch> rules = MethodMatch.rulesOf(Settings.builder()
                .method(
                        "shop.v1.Cart/*",
                        method -> method.priority(Priority.LOW).limit(4).batching(true))
                .method("shop.v1.Cart/Checkout", method -> method.priority(Priority.CRITICAL))
                .build());
        OperationRules<MethodMatch> checkout = rules.matching(match -> match.matches("shop.v1.Cart/Checkout"));

        assertThat(checkout.priority()).isEqualTo(Priority.CRITICAL);
        assertThat(checkout.firstGiving(OperationRule::limit).limit()).isEqualTo(4);
        assertThat(checkout.firstGiving(OperationRule::batching).batching()).isTrue();
        assertThat(rules.matching(match -> match.matches("shop.v1.Cart/Get")).priority())
                .isEqualTo(Priority.LOW);
        assertThat(rules.matching(match -> match.matches("shop.v1.Carts/Get")).priority())
                .isEqualTo(Priority.NORMAL);
    }

    @Test
    void aLeadingSlashAndOuterSpacesAreAllowed() {
        assertThat(MethodMatch.parse(" /shop.v1.Cart/Get ")).isEqualTo(new MethodMatch("shop.v1.Cart", "Get"));
    }

    @ParameterizedTest
    @CsvSource({
        "shop.v1.Cart.Get, shop.v1.Cart/Get",
        "shop.v1.Cart, shop.v1.Cart/*",
        "shop.v1.Cart.*, shop.v1.Cart/*",
        "*, package.Service/*",
        "a/b/c, package.Service/Method"
    })
    void aMalformedMatchIsNamedWithARightForm(String typed, String rightForm) {
        assertThatThrownBy(() -> MethodMatch.parse(typed))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll(typed, rightForm);
    }

    @Test
    void aRepeatedMatchIsRefused() {
        var builder = RpcResources.builder().method("a.B/C", method -> {});

        assertThatThrownBy(() -> builder.method("/a.B/C", method -> {})).hasMessageContaining("matched twice");
    }

    @Property(seed = "1")
    void anyTextIsEitherAMatchThatPrintsBackOrNamedInTheError(
            @ForAll @Chars({'a', 'B', '.', '/', '*', ' '}) @StringLength(max = 8) String text) {
        MethodMatch match;
        try {
            match = MethodMatch.parse(text);
        } catch (IllegalArgumentException e) {
            assertThat(e).hasMessageContaining("'" + text + "'");
            return;
        }
        assertThat(text.strip()).isIn(match.toString(), "/" + match);
        assertThat(match.matches(match.service() + "/" + (match.isExact() ? match.method() : "Any")))
                .isTrue();
    }

    @Property(seed = "1")
    void anyHeaderNameThatIsAcceptedIsOneThatGrpcAccepts(
            @ForAll @Chars({'x', 'T', '-', 'b', 'i', 'n', ' ', ':', '\u212A'}) @StringLength(max = 6) String text) {
        String name;
        try {
            name = HeaderNames.textHeader(text);
        } catch (IllegalArgumentException e) {
            assertThat(e).hasMessageContaining("'" + text + "'");
            return;
        }
        assertThat(Rpc.key(name).name()).isEqualToIgnoringCase(text.strip());
    }
}
