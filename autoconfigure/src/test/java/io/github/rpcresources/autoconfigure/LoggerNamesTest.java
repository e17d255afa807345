package io.github.rpcresources.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Users name loggers in their configuration, so renaming an internal class must not rename one. */
class LoggerNamesTest {
    private static final Pattern LOGGER =
            Pattern.compile("(?:getLogger|getLog|new WarnOnce|new Recovery)\\(\\s*(\"[^\"]*\"|\\w+)");
    private static final Pattern PACKAGE = Pattern.compile("(?m)^package (.*);");
    private static final Pattern PUBLIC_TYPE =
            Pattern.compile("(?m)^public [a-z ]*(?:class|interface|enum|record) (\\w+)");

    /** These pass on the name that they are given. */
    private static final Set<String> WRAPPERS = Set.of("WarnOnce.java", "Recovery.java");

    @Test
    void everyLoggerIsNamedAfterAPublicTypeOrPackage() throws IOException {
        Set<String> publicNames = new HashSet<>();
        List<String> loggers = new ArrayList<>();
        for (Path file : sources()) {
            String source = Files.readString(file);
            String packageName = firstGroups(PACKAGE, source).get(0);
            if (!packageName.contains(".internal")) {
                publicNames.add('"' + packageName + '"');
                publicNames.addAll(firstGroups(PUBLIC_TYPE, source));
            }
            if (!WRAPPERS.contains(file.getFileName().toString())) {
                loggers.addAll(firstGroups(LOGGER, source));
            }
        }

        assertThat(loggers).contains("SlotPool", "PriorityExecutor", "StartupLineAutoConfiguration");
        assertThat(loggers).filteredOn(name -> !publicNames.contains(name)).isEmpty();
    }

    private static List<String> firstGroups(Pattern pattern, String source) {
        return pattern.matcher(source).results().map(match -> match.group(1)).toList();
    }

    private static List<Path> sources() throws IOException {
        try (Stream<Path> core = Files.walk(Path.of("../core/src/main/java"));
                Stream<Path> own = Files.walk(Path.of("src/main/java"))) {
            return Stream.concat(core, own)
                    .filter(file -> file.toString().endsWith(".java"))
                    .toList();
        }
    }
}
