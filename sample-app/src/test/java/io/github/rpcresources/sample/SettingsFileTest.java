package io.github.rpcresources.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import java.io.IOException;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.ClassPathResource;

/** The sample's own application.yml, as other editors would save it and other people would type it. */
class SettingsFileTest {
    /** Everything after a key, except a match, whose case matters, and a header's name, which is kept as typed. */
    private static final String VALUE = "(?m)(?<=(?<!match|header): )[^#\\n]+$";

    static Stream<Named<UnaryOperator<String>>> variants() {
        return Stream.of(
                named("Windows line ends", text -> text.replace("\n", "\r\n")),
                named("a byte-order mark", text -> "\uFEFF" + text),
                named("no last line end", String::stripTrailing),
                named("trailing spaces", text -> text.replace("\n", "  \n")),
                named("quoted values with spaces", text -> text.replaceAll(VALUE, "' $0 '")),
                named("values in capitals", text -> toUpperCase(text, VALUE)),
                named(
                        "keys in camel case",
                        text -> toUpperCase(text, "-[a-z](?=[a-z-]*:)").replaceAll("-(?=[A-Z])", "")),
                named("keys with underscores", text -> text.replaceAll("-(?=[a-z-]*:)", "_")));
    }

    @ParameterizedTest
    @MethodSource("variants")
    void aVariantGivesTheSameSettings(UnaryOperator<String> variant) throws IOException {
        String original = new ClassPathResource("application.yml").getContentAsString(UTF_8);
        String changed = variant.apply(original);

        assertThat(changed).isNotEqualTo(original);
        assertThat(read(changed)).isEqualTo(read(original)).isNotEqualTo(Settings.DEFAULTS);
    }

    private static String toUpperCase(String text, String regex) {
        return Pattern.compile(regex)
                .matcher(text)
                .replaceAll(found -> found.group().toUpperCase(Locale.ROOT));
    }

    private static Settings read(String yaml) throws IOException {
        try (var context = new AnnotationConfigApplicationContext()) {
            new YamlPropertySourceLoader()
                    .load("file", new ByteArrayResource(yaml.getBytes(UTF_8)))
                    .forEach(context.getEnvironment().getPropertySources()::addLast);
            context.register(RpcResourcesAutoConfiguration.class);
            context.refresh();
            return Spi.of(context.getBean(RpcResources.class)).configuration().settings();
        }
    }
}
