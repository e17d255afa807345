package io.github.rpcresources.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.policy.internal.MethodMatch;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EntryLabelsTest {
    @Test
    void adviceForAMethodHasTheKeysOfItsEntryOrOfANewOne() {
        var labels = new EntryLabels(Map.of(MethodMatch.parse("a.Cart/*"), "cartGet"));

        assertThat(labels.entry("a.Cart/*", "limit", 4)).containsEntry("methods.cartGet.limit", "4");
        assertThat(labels.entry("a.Cart/Get", "limit", 4))
                .containsExactly(
                        Map.entry("methods.cart-get-2.match", "a.Cart/Get"),
                        Map.entry("methods.cart-get-2.limit", "4"));
        assertThat(labels.entry("other", "limit", 4)).isEmpty();
    }
}
