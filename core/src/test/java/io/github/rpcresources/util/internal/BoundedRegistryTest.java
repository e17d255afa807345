package io.github.rpcresources.util.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.spi.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BoundedRegistryTest {
    @Test
    void namesPastTheCapShareOneOtherEntry() {
        BoundedRegistry<String> series = new BoundedRegistry<>(2, name -> name);

        assertThat(Stream.of("a", "b", "c", "d", "a").map(series::get))
                .containsExactly("a", "b", "other", "other", "a");
        assertThat(series.all()).containsExactlyInAnyOrder("a", "b", "other");
    }

    @Test
    void aWatcherSeesEachEntryOnceAndCannotFailTheCaller() {
        BoundedRegistry<String> series = new BoundedRegistry<>(10, name -> name);
        List<String> seen = new ArrayList<>();
        series.watch(name -> {
            throw new IllegalStateException("broken exporter");
        });
        series.get("before");
        series.watch(seen::add);

        Stream.of("before", "after", "after").forEach(series::get);

        assertThat(seen).containsExactly("before", "after");
    }

    @Test
    void namesFromOutsideLoseLineBreaksAndLength() {
        assertThat(Names.clean("<b>\"a\"\r\n")).isEqualTo("<b>\"a\"\uFFFD\uFFFD");
        assertThat(Names.clean("x".repeat(8192))).hasSize(Names.MAX_LENGTH);
    }
}
