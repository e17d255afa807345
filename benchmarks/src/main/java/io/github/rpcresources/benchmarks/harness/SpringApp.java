package io.github.rpcresources.benchmarks.harness;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.grpc.server.lifecycle.GrpcServerLifecycle;

/**
 * A Spring Boot app in a {@link Child}, with Boot's gRPC starters and its defaults. The parent calls {@link #launch},
 * which chooses the jars, and the child's main method calls {@link #run}, which chooses the beans and properties.
 *
 * <p>Servers listen on free ports of loopback. Spring MVC is there for an app that sets {@code
 * spring.main.web-application-type=servlet}.
 */
public final class SpringApp {
    private static final String JETTY = "jetty-|spring-boot-jetty|jakarta.servlet-api";
    private static final Map<String, Object> DEFAULTS = Map.of(
            "spring.main.banner-mode", "off",
            "spring.main.web-application-type", "none",
            "logging.level.root", "warn",
            "spring.grpc.server.address", "127.0.0.1",
            "spring.grpc.server.port", 0,
            "server.address", "127.0.0.1",
            "server.port", 0);

    /** What an app depends on. None has the shaded Netty, which Boot would prefer to the one that its starters bring, or the balancers that need it. */
    public enum Dependencies {
        /** The starter, Actuator and a Prometheus registry. */
        ALL(JETTY),

        /** Those, with Jetty in Tomcat's place. */
        ALL_ON_JETTY("tomcat-embed-(core|websocket)|spring-boot-.*tomcat"),
        /** Those, and Reactor and grpc-kotlin. */
        ALL_AND_ASYNC(JETTY),
        /** None of those. Micrometer's observation API stays, since Spring itself needs it. */
        NO_STARTER_OR_ACTUATOR(JETTY + "|rpc-resources-|spring-boot-.*(actuator|health|micrometer)"
                + "|micrometer-(?!observation|commons)|prometheus-");

        private final Pattern absentJars;

        Dependencies(String absentJars) {
            this.absentJars = Pattern.compile("grpc-(netty-shaded|xds|alts)|" + absentJars);
        }

        private String classPath() {
            return Stream.of(Child.CLASS_PATH.split(File.pathSeparator, -1))
                    .filter(jar -> !absentJars.matcher(new File(jar).getName()).lookingAt())
                    .collect(Collectors.joining(
                            File.pathSeparator,
                            "",
                            this == ALL_AND_ASYNC ? File.pathSeparator + "benchmarks/target/lib/async/*" : ""));
        }
    }

    private SpringApp() {}

    /** Starts the class's main method, and does not wait for it, so that several apps can start at once. */
    public static Child launch(Class<?> main, Dependencies dependencies, String... arguments) throws IOException {
        return launch(main, dependencies, List.of(), arguments);
    }

    /** The same, with more flags for the JVM. */
    public static Child launch(Class<?> main, Dependencies dependencies, List<String> flags, String... arguments)
            throws IOException {
        List<String> all =
                Stream.concat(Child.FIXED_HEAP.stream(), flags.stream()).toList();
        return new Child(main, dependencies.classPath(), all, arguments);
    }

    /** The child's side: starts an app of these beans or configurations, and everything that Boot configures itself. */
    public static ApplicationContext run(List<Class<?>> sources, Map<String, Object> properties) {
        // The app's threads would outlive a main method that throws, and the parent would wait for its answer for ever.
        Thread.currentThread().setUncaughtExceptionHandler((thread, thrown) -> {
            thread.getThreadGroup().uncaughtException(thread, thrown);
            System.exit(1);
        });
        return new SpringApplicationBuilder(sources.toArray(Class<?>[]::new))
                .sources(AutoConfigured.class)
                .properties(DEFAULTS)
                .properties(properties)
                .run();
    }

    public static int grpcPort(ApplicationContext app) {
        return app.getBean(GrpcServerLifecycle.class).getPort();
    }

    public static int httpPort(ApplicationContext app) {
        return app.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    @EnableAutoConfiguration
    @Configuration(proxyBeanMethods = false)
    static class AutoConfigured {}
}
