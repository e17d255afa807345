package io.github.rpcresources;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreeScanner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * Whoever has a main class open can find its test by searching for the class's name. This checks every published module
 * from here, by its sources, since a class is often tested in a later module than its own.
 */
class FindableTestsTest {
    private static final Path PROJECT = Path.of("..");
    private static final List<String> MODULES = List.of("core", "autoconfigure", "test-support");

    /** A name as Javadoc or KDoc marks it. */
    private static final Pattern LINK = Pattern.compile("(?:\\{@(?:link|code)[\\s*]+|`)(\\w+)");

    /** What accessors and plain constructors consist of. */
    private static final Pattern PLAIN_STATEMENT =
            Pattern.compile("return \\w+;|this\\.\\w+ = \\w+;|super\\([\\w, ]*\\);");

    private static final Set<String> tested = new HashSet<>();

    @BeforeAll
    static void readTheTests() throws IOException {
        List<String> mainClasses = new ArrayList<>();
        List<Path> tests = new ArrayList<>(filesIn("integration-tests", "\\w+(Test|Contract)\\.(java|kt)"));
        for (String module : MODULES) {
            mainSources(module).forEach(source -> mainClasses.add(classIn(source)));
            tests.addAll(filesIn(module + "/src/test", "\\w+Test\\.java"));
        }
        for (Path test : tests) {
            subjectOf(classIn(test), mainClasses).ifPresent(tested::add);
            tested.addAll(namedInClassComment(test));
        }
    }

    @ParameterizedTest
    @FieldSource("MODULES")
    void everyClassWithCodeHasATestThatNamesIt(String module) throws IOException {
        List<Path> sources = mainSources(module);
        List<Path> unnamed = sources.stream()
                .filter(source -> !tested.contains(classIn(source)))
                .toList();

        assertThat(sources).isNotEmpty();
        assertThat(classesWithCode(unnamed))
                .as("Each of these needs a FooTest, a FooAspectTest, or {@link Foo} in its test's class comment")
                .isEmpty();
    }

    @Test
    void aTestIsNamedForTheLongestClassNameThatItBeginsWith() {
        List<String> classes = List.of("Pear", "PearTree");

        assertThat(subjectOf("PearTreeHeightTest", classes)).contains("PearTree");
        assertThat(subjectOf("PearTest", classes)).contains("Pear");
        assertThat(subjectOf("PearlTest", classes)).isEmpty();
    }

    private static Optional<String> subjectOf(String test, List<String> mainClasses) {
        return mainClasses.stream()
                .filter(name -> test.length() > name.length()
                        && test.startsWith(name)
                        && Character.isUpperCase(test.charAt(name.length())))
                .max(Comparator.comparingInt(String::length));
    }

    /** The class comment is the last one before the class that is not indented. */
    private static List<String> namedInClassComment(Path test) throws IOException {
        String beforeTheClass = Files.readString(test).split("class " + classIn(test) + "\\b", 2)[0];
        int start = beforeTheClass.lastIndexOf("\n/**");
        String comment = start < 0 ? "" : beforeTheClass.substring(start, beforeTheClass.indexOf("*/", start));
        return LINK.matcher(comment).results().map(link -> link.group(1)).toList();
    }

    private static List<String> classesWithCode(List<Path> sources) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        List<String> found = new ArrayList<>();
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, UTF_8)) {
            var task = (JavacTask)
                    compiler.getTask(null, files, null, null, null, files.getJavaFileObjectsFromPaths(sources));
            for (CompilationUnitTree unit : task.parse()) {
                if (hasCode(unit)) {
                    found.add(classIn(files.asPath(unit.getSourceFile())));
                }
            }
        }
        return found;
    }

    private static boolean hasCode(CompilationUnitTree unit) {
        List<String> statements = new ArrayList<>();
        new TreeScanner<Void, Void>() {
            @Override
            public Void visitMethod(MethodTree method, Void unused) {
                if (method.getBody() != null) {
                    method.getBody().getStatements().forEach(statement -> statements.add(statement.toString()));
                }
                return null;
            }
        }.scan(unit, null);
        return !statements.stream().allMatch(PLAIN_STATEMENT.asMatchPredicate());
    }

    private static List<Path> mainSources(String module) throws IOException {
        return filesIn(module + "/src/main/java", ".+\\.java");
    }

    private static List<Path> filesIn(String folder, String fileName) throws IOException {
        Pattern wanted = Pattern.compile(fileName);
        try (Stream<Path> all = Files.walk(PROJECT.resolve(folder))) {
            return all.filter(file ->
                            wanted.matcher(file.getFileName().toString()).matches())
                    .toList();
        }
    }

    private static String classIn(Path source) {
        String name = source.getFileName().toString();
        return name.substring(0, name.lastIndexOf('.'));
    }
}
