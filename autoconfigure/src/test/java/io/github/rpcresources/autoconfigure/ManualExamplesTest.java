package io.github.rpcresources.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.internal.PropertiesReader;
import io.github.rpcresources.spi.Spi;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.mock.env.MockEnvironment;

/** Holds the manual to the code: its examples work as they are printed, and its links lead somewhere. */
class ManualExamplesTest {
    private static final Path ROOT = Path.of("..");
    private static final Pattern BATCHING_ON = Pattern.compile("batching(\\.|:[\\s{]+)enabled: true");
    private static final Pattern CODE_BLOCK = Pattern.compile("(?s)```(\\w*)\n(.*?)```");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

    /** A link with no scheme. Its groups are the path and the anchor, of which either may be missing. */
    private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?!\\w+:)([^)#]*)(?:#([^)]*))?\\)");

    private record Example(Path page, String code) {}

    private static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
            return Stream.concat(
                            Stream.of(ROOT.resolve("README.md"), ROOT.resolve("CHANGELOG.md")),
                            docs.filter(file -> file.toString().endsWith(".md")).sorted())
                    .toList();
        }
    }

    private static String read(Path page) throws IOException {
        return Files.readString(page).replace("\r\n", "\n");
    }

    private static List<Example> examples(String language) throws IOException {
        List<Example> examples = new ArrayList<>();
        for (Path page : pages()) {
            CODE_BLOCK
                    .matcher(read(page))
                    .results()
                    .filter(block -> block.group(1).equals(language))
                    .forEach(block -> examples.add(new Example(page, block.group(2))));
        }
        assertThat(examples).hasSizeGreaterThan(3);
        return examples;
    }

    /** Each is compiled alone, so none can lean on another. */
    @Test
    void javaExamplesCompileAsPrinted(@TempDir Path folder) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        List<String> options =
                List.of("-proc:none", "-d", folder.toString(), "-cp", System.getProperty("java.class.path"));
        List<String> failures = new ArrayList<>();

        try (var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
            for (Example example : examples("java")) {
                Path source = Files.writeString(folder.resolve("Example.java"), example.code());
                StringWriter errors = new StringWriter();
                if (!compiler.getTask(errors, files, null, options, null, files.getJavaFileObjects(source))
                        .call()) {
                    failures.add(example.page() + ": " + errors);
                }
            }
        }

        assertThat(failures).isEmpty();
    }

    @Test
    void relativeLinksAndAnchorsResolve() throws IOException {
        List<String> broken = new ArrayList<>();
        int checked = 0;

        for (Path page : pages()) {
            for (MatchResult link : RELATIVE_LINK.matcher(prose(page)).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                String anchor = link.group(2);
                if (!Files.exists(target) || (anchor != null && !anchors(target).contains(anchor))) {
                    broken.add(page + ": " + link.group().substring(1));
                }
                checked++;
            }
        }

        assertThat(checked).isPositive();
        assertThat(broken).isEmpty();
    }

    private static String prose(Path page) throws IOException {
        return CODE_BLOCK.matcher(read(page)).replaceAll("");
    }

    /** Returns the anchors that GitHub gives the headings. It numbers those that repeat. */
    private static Set<String> anchors(Path page) throws IOException {
        Set<String> anchors = new HashSet<>();
        for (MatchResult heading : HEADING.matcher(prose(page)).results().toList()) {
            String name = heading.group(1)
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\p{L}\\p{N} _-]", "")
                    .replace(' ', '-');
            String anchor = name;
            for (int repeat = 1; !anchors.add(anchor); repeat++) {
                anchor = name + "-" + repeat;
            }
        }
        return anchors;
    }

    @Test
    void yamlExamplesAreAccepted() throws IOException {
        for (String example : examples("yaml").stream().map(Example::code).toList()) {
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
