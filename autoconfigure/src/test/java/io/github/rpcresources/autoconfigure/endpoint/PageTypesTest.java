package io.github.rpcresources.autoconfigure.endpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.autoconfigure.internal.AppliedSetting;
import io.github.rpcresources.autoconfigure.live.SettingOverride;
import io.github.rpcresources.spi.History;
import io.github.rpcresources.spi.Profile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Keeps the types that the page is checked against up to date. With {@code -Dregenerate} it writes them anew. */
class PageTypesTest {
    private static final Path FILE = Path.of("src/test/typescript/endpoint.d.ts");
    private static final String HEADER =
            "// The endpoint's JSON. PageTypesTest writes this file from the records, so do not edit it.\n\n";

    enum Ripeness {
        NOT_YET,
        RIPE
    }

    record Pear(
            long grams,
            @Nullable Boolean washed,
            Instant picked,
            List<Pear> neighbours,
            Map<Ripeness, Double> days,
            @Nullable Map<String, String> labels) {}

    record Timer(Duration left) {}

    @Test
    void theDeclarationsAreUpToDate() throws IOException {
        String wanted = HEADER
                + TypeDeclarations.of(List.of(
                        ResourcesSnapshot.class,
                        About.class,
                        History.Point.class,
                        AppliedSetting.class,
                        SettingOverride.class,
                        Profile.class));
        if (System.getProperty("regenerate") != null) {
            Files.writeString(FILE, wanted);
        }

        assertThat(Files.readString(FILE).replace("\r\n", "\n"))
                .as("%s, which docs/contributing.md says how to write anew", FILE)
                .isEqualTo(wanted);
    }

    @Test
    void whatMayBeNullIsOptionalAndConstantsAreSpelledAsInTheJson() {
        assertThat(TypeDeclarations.of(List.of(Pear.class))).isEqualTo("""
                declare namespace Api.PageTypesTest {
                  interface Pear {
                    grams: number;
                    washed?: boolean;
                    picked: string;
                    neighbours: Api.PageTypesTest.Pear[];
                    days: Partial<Record<Api.PageTypesTest.Ripeness, number>>;
                    labels?: Record<string, string>;
                  }
                }

                declare namespace Api.PageTypesTest {
                  type Ripeness =
                    | 'not-yet'
                    | 'ripe';
                }
                """);
    }

    @Test
    void aTypeThatTheEndpointCannotWriteIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TypeDeclarations.of(List.of(Timer.class)))
                .withMessageContaining("Duration");
    }
}
