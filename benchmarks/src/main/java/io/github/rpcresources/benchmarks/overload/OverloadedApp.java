package io.github.rpcresources.benchmarks.overload;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.spi.Spi;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * A contender's process. {@code start SETUP BACK-PORT ROUNDS-PER-MICRO} replaces its Spring app, which gives a limiter
 * that has learnt nothing in a JVM that is warm. It also answers {@code grpc-port}, {@code http-port}, {@code drain},
 * {@code last-thread} and, if ours, {@code pool} and {@code knows CALLER}.
 */
public final class OverloadedApp {
    private final Contender contender;
    private @Nullable ConfigurableApplicationContext app;

    private OverloadedApp(Contender contender) {
        this.contender = contender;
    }

    public static void main(String[] arguments) {
        Child.answer(new OverloadedApp(Contender.valueOf(arguments[0]))::answer);
    }

    private Object answer(List<String> words) throws InterruptedException {
        switch (words.get(0)) {
            case "start" -> start(Setup.valueOf(words.get(1)), words.get(2), words.get(3));
            case "drain" -> app().getBean(Worker.class).drain();
            case "grpc-port" -> {
                return SpringApp.grpcPort(app());
            }
            case "http-port" -> {
                return SpringApp.httpPort(app());
            }
            case "last-thread" -> {
                return app().getBean(Worker.class).lastThread();
            }
            case "pool" -> {
                return describe(
                        Spi.of(app().getBean(RpcResources.class)).figures().serverPool());
            }
            case "knows" -> {
                return app().getBean(RpcResources.class).snapshot().cpu().callers().stream()
                        .anyMatch(caller -> caller.name().equals(words.get(1)));
            }
            default -> throw new IllegalArgumentException("Unknown question: " + words);
        }
        return "done";
    }

    private void start(Setup setup, String backPort, String roundsPerMicro) {
        if (app != null) {
            app.close();
        }
        List<Class<?>> beans = new ArrayList<>(List.of(Worker.class, JobController.class));
        beans.add(setup == Setup.FRONT ? FrontService.class : JobService.class);
        if (setup.hasGrpcExecutor()) {
            beans.add(GrpcExecutor.class);
        }
        beans.addAll(contender.beans(setup));
        Map<String, Object> properties = new HashMap<>(contender.properties(setup));
        properties.put("benchmark.contender", contender.name());
        properties.put("benchmark.setup", setup.name());
        properties.put("benchmark.back-port", backPort);
        properties.put("benchmark.rounds-per-micro", roundsPerMicro);
        properties.put("spring.threads.virtual.enabled", setup.hasVirtualThreads());
        properties.put("spring.main.web-application-type", setup.hasHttp() ? "servlet" : "none");
        properties.put("logging.level.io.grpc", "off"); // A flooded stock server logs every late answer.
        properties.put("logging.level.org.apache.catalina", "error"); // Tomcat takes gRPC's idle threads for leaks.
        app = (ConfigurableApplicationContext) SpringApp.run(beans, properties);
        Figures.check(
                Spi.of(app.getBean(RpcResources.class))
                                .configuration()
                                .settings()
                                .enabled()
                        == (contender == Contender.OURS),
                "The starter is not as it should be in " + contender);
    }

    private ConfigurableApplicationContext app() {
        return requireNonNull(app, "No app was started");
    }

    private static String describe(SlotPoolSnapshot pool) {
        return "limit " + pool.limit() + ", in use " + pool.inUse() + ", waiting " + pool.waiting()
                + pool.rejectedByReason().entrySet().stream()
                        .filter(reason -> reason.getValue() > 0)
                        .map(reason -> ", " + reason.getKey() + " " + reason.getValue())
                        .collect(Collectors.joining());
    }
}
