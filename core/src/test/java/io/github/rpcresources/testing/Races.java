package io.github.rpcresources.testing;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.verifier.EpsilonVerifier;

/** Lets Lincheck choose interleavings of two operations on a model, whose {@code validate} then checks the result. */
public final class Races {
    private static final int INTERLEAVINGS_PER_RACE = 80;

    private Races() {}

    /** Lincheck rewrites the JDK's classes and walks all that a model can reach, so a search gets a JVM of its own. */
    public static String inOwnJvm(Class<?> main) throws IOException, InterruptedException {
        return OwnJvm.run(
                main,
                List.of(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--add-opens=java.base/java.util=ALL-UNNAMED");
    }

    public static void search(Class<?> model, List<Class<?>> notInterleaved, ExecutionScenario... races) {
        String[] names = notInterleaved.stream().map(Class::getName).toArray(String[]::new);
        ModelCheckingOptions options = new ModelCheckingOptions();
        Stream.of(races).forEach(options::addCustomScenario);
        options.iterations(0)
                .invocationsPerIteration(INTERLEAVINGS_PER_RACE)
                .minimizeFailedScenario(false)
                .verifier(EpsilonVerifier.class)
                .addGuarantee(forClasses(names).allMethods().ignore())
                .check(model);
    }

    public static ExecutionScenario race(Class<?> model, List<String> before, String one, String other) {
        return new ExecutionScenario(
                before.stream().map(operation -> actor(model, operation)).toList(),
                List.of(List.of(actor(model, one)), List.of(actor(model, other))),
                List.of(),
                actor(model, "validate"));
    }

    private static Actor actor(Class<?> model, String operation) {
        try {
            return new Actor(model.getMethod(operation), List.of());
        } catch (NoSuchMethodException e) {
            throw new IllegalArgumentException(operation, e);
        }
    }

    /** AssertJ would do, but Lincheck would spend seconds instrumenting it. */
    public static void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise);
        }
    }
}
