package io.github.rpcresources.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs a scenario in a JVM of its own, for flags and classes that the test JVM cannot have. */
public final class OwnJvm {
    private OwnJvm() {}

    /** Runs the class's main method, expects it to succeed, and returns what it printed. */
    public static String run(Class<?> main, List<Path> firstOnClassPath, String... flags)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-XX:+ExitOnOutOfMemoryError"));
        command.addAll(List.of(flags));
        command.addAll(List.of(
                "-cp",
                Stream.concat(
                                firstOnClassPath.stream().map(Path::toString),
                                Stream.of(System.getProperty("java.class.path")))
                        .collect(Collectors.joining(File.pathSeparator)),
                main.getName()));
        Path output = Files.createTempFile("scenario", ".log");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            boolean ended = process.waitFor(280, TimeUnit.SECONDS);
            String printed = Files.readString(output);
            assertThat(ended && process.exitValue() == 0)
                    .withFailMessage("%s failed:%n%s", main.getName(), printed)
                    .isTrue();
            return printed;
        } finally {
            process.destroyForcibly();
            Files.delete(output);
        }
    }
}
