package io.github.rpcresources.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Another JVM that answers each line it is sent with one line. It ends when its input does, so it outlives no parent.
 */
public final class Child implements Closeable {
    static final String CLASS_PATH = System.getProperty("java.class.path");
    static final List<String> FIXED_HEAP = List.of("-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch");
    private static final String COMPILING = "compiling";

    private final Process process;
    private final BufferedReader answers;
    private final Writer questions;

    /**
     * Starts the class's main method, and does not wait for it. The system property {@code child.flags} adds JVM flags,
     * such as a profiler's.
     */
    Child(Class<?> main, String classPath, List<String> flags, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(flags);
        Stream.of(System.getProperty("child.flags", "").split(" ", -1))
                .filter(flag -> !flag.isEmpty())
                .forEach(command::add);
        command.addAll(List.of("-cp", classPath, main.getName()));
        command.addAll(List.of(arguments));
        this.process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        this.answers = process.inputReader(UTF_8);
        this.questions = process.outputWriter(UTF_8);
    }

    public Child(Class<?> main, List<String> flags, String... arguments) throws IOException {
        this(main, CLASS_PATH, flags, arguments);
    }

    public Child(Class<?> main, String... arguments) throws IOException {
        this(main, FIXED_HEAP, arguments);
    }

    /** Sends the words as one line, and waits for the answer. */
    public synchronized String ask(Object... words) throws IOException {
        questions.write(Stream.of(words).map(String::valueOf).collect(Collectors.joining(" ", "", "\n")));
        questions.flush();
        String answer = answers.readLine();
        if (answer == null) {
            throw new IOException("The child ended without answering " + List.of(words));
        }
        return answer;
    }

    public long pid() {
        return process.pid();
    }

    public double askNumber(Object... words) throws IOException {
        return Double.parseDouble(ask(words));
    }

    /** Returns how long the child's JIT compilers have worked. While that still grows, it is not warm. */
    public double compilingSeconds() throws IOException {
        return askNumber(COMPILING) / 1e3;
    }

    /** The child's side: answers questions until the parent closes the input or dies, then exits. */
    public static void answer(Answerer answerer) {
        try (var input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                System.out.println(
                        line.equals(COMPILING)
                                ? ManagementFactory.getCompilationMXBean().getTotalCompilationTime()
                                : answerer.answer(List.of(line.split(" ", -1))));
            }
        } catch (Exception e) {
            System.getLogger(Child.class.getName()).log(Level.ERROR, "The benchmark failed", e);
            System.exit(1);
        }
        System.exit(0);
    }

    @Override
    public void close() throws IOException {
        questions.close();
        process.onExit().completeOnTimeout(process, 20, TimeUnit.SECONDS).join().destroyForcibly();
    }

    /** What a child does. */
    public interface Answerer {
        Object answer(List<String> words) throws Exception;
    }
}
