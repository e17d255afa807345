package io.github.rpcresources.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.internal.PropertiesReader;
import io.github.rpcresources.spi.Spi;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.mock.env.MockEnvironment;

class ManualExamplesTest {
    private static final Pattern BATCHING_ON = Pattern.compile("batching(\\.|:[\\s{]+)enabled: true");

    private static List<String> examples(String language) throws IOException {
        Pattern block = Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL);
        List<String> examples = new ArrayList<>();
        try (Stream<Path> pages = Files.walk(Path.of("../docs"))) {
            for (Path page : Stream.concat(
                            Stream.of(Path.of("../README.md")),
                            pages.filter(file -> file.toString().endsWith(".md")))
                    .toList()) {
                block.matcher(Files.readString(page)).results().forEach(found -> examples.add(found.group(1)));
            }
        }
        assertThat(examples).hasSizeGreaterThan(3);
        return examples;
    }

    @Test
    void javaExamplesCompile(@TempDir Path folder) throws IOException {
        // An example that begins with an annotation is a member of a class, and any other is the body of a method.
        String classes = examples("java").stream()
                .map(example -> example.startsWith("@")
                        ? example
                        : "Object run() throws Exception { if (true) {\n" + example + "} return null; }")
                .map(member -> "{ new Object() {\n" + member + "\n}; }")
                .collect(Collectors.joining("\n"));
        Path source = Files.writeString(
                folder.resolve("Examples.java"),
                Files.readString(Path.of("src/test/resources/examples-context.txt"))
                        .replace("// The examples go here.", classes));
        ByteArrayOutputStream errors = new ByteArrayOutputStream();

        int result = ToolProvider.getSystemJavaCompiler()
                .run(
                        null,
                        errors,
                        errors,
                        "-proc:none",
                        "-cp",
                        System.getProperty("java.class.path"),
                        source.toString());

        assertThat(result)
                .withFailMessage(errors.toString(StandardCharsets.UTF_8).replace("%", "%%"))
                .isZero();
    }

    @Test
    void yamlExamplesAreAccepted() throws IOException {
        for (String example : examples("yaml")) {
            MockEnvironment environment = new MockEnvironment();
            new YamlPropertySourceLoader()
                    .load("example", new ByteArrayResource(example.getBytes(StandardCharsets.UTF_8)))
                    .forEach(environment.getPropertySources()::addLast);

            try (RpcResources resources = Spi.start(new PropertiesReader(environment).read())) {
                assertThat(resources.snapshot().batching().state().equals("off"))
                        .as(example)
                        .isNotEqualTo(BATCHING_ON.matcher(example).find());
            }
        }
    }
}
