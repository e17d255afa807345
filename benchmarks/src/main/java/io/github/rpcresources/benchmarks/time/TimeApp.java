package io.github.rpcresources.benchmarks.time;

import com.zaxxer.hikari.HikariDataSource;
import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.github.rpcresources.cpu.internal.JavaThreads;
import io.github.rpcresources.time.TimeKind;
import io.grpc.ServerBuilder;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import org.springframework.grpc.client.GrpcChannelFactory;
import org.springframework.grpc.server.ServerBuilderCustomizer;

/** The app under test, with the starter's defaults. Its arguments are properties, as in {@code key=value}. */
public final class TimeApp {
    private final ApplicationContext app;

    private TimeApp(String[] arguments) {
        Map<String, Object> properties = new HashMap<>();
        Stream.of(arguments).map(each -> each.split("=", 2)).forEach(pair -> properties.put(pair[0], pair[1]));
        this.app = SpringApp.run(List.of(Beans.class), properties);
    }

    public static void main(String[] arguments) {
        Child.answer(new TimeApp(arguments)::answer);
    }

    private Object answer(List<String> words) {
        return switch (words.get(0)) {
            case "port" -> SpringApp.grpcPort(app);
            case "plant" -> {
                app.getBean(PlantedService.class).plant(words.size() > 1 ? Plant.valueOf(words.get(1)) : null);
                yield "done";
            }
            case "publish" -> {
                app.getBean(HealthyService.class).publish();
                yield "done";
            }
            case "time" -> time(Plant.valueOf(words.get(1)));
            case "advice" -> {
                ResourcesSnapshot figures = snapshot();
                yield figures.verdict().level() + "\t" + describe(figures.advice().stream());
            }
            case "blocked" -> app.getBean(HealthyService.class).blocked.sum();
            case "cpu" -> Cpu.processNanos();
            case "sampler" ->
                JavaThreads.all().stream()
                        .filter(thread -> thread.getName().startsWith("rpc-resources-sampler"))
                        .mapToLong(Cpu::threadNanos)
                        .sum();
            case "uptime" -> ManagementFactory.getRuntimeMXBean().getUptime() / 1e3;
            default -> throw new IllegalArgumentException("Unknown question: " + words);
        };
    }

    private ResourcesSnapshot snapshot() {
        return app.getBean(RpcResources.class).snapshot();
    }

    private static String describe(Stream<Advice> advice) {
        return advice.map(each -> each.subject() + ": " + each.finding()).collect(Collectors.joining(" "));
    }

    /** Answers, apart by tabs: the kinds with the largest shares, each planted kind's share and truth, and the method's finding. */
    private String time(Plant plant) {
        String name = Calls.method(plant.name()).getFullMethodName();
        ResourcesSnapshot figures = snapshot();
        Map<TimeKind, Double> time = figures.methods().stream()
                .filter(method -> method.name().equals(name))
                .findFirst()
                .orElseThrow()
                .time();
        return String.join(
                "\t",
                time.entrySet().stream()
                        .sorted(Map.Entry.<TimeKind, Double>comparingByValue().reversed())
                        .limit(plant.kinds.size())
                        .map(entry -> entry.getKey().name())
                        .collect(Collectors.joining(" ")),
                plant.kinds.stream()
                        .map(kind -> time.getOrDefault(kind, 0.0) + " "
                                + app.getBean(Truth.class).share(name, kind))
                        .collect(Collectors.joining(" ")),
                describe(figures.advice().stream()
                        .filter(advice -> advice.subject().equals(name))));
    }

    @Configuration(proxyBeanMethods = false)
    static class Beans {
        @Bean
        HikariDataSource database(@Value("${benchmark.database-port}") int port) {
            var pool = new HikariDataSource();
            pool.setJdbcUrl("jdbc:postgresql://127.0.0.1:" + port + "/postgres");
            pool.setUsername("test");
            pool.setPoolName("orders-db");
            pool.setMaximumPoolSize(PlantedService.CONNECTIONS);
            return pool;
        }

        @Bean
        Truth truth() {
            return new Truth();
        }

        @Bean
        HealthyService healthy(HikariDataSource database) {
            return new HealthyService(database);
        }

        @Bean
        PlantedService planted(
                HikariDataSource database,
                GrpcChannelFactory channels,
                @Value("${benchmark.downstream-port}") int port,
                @Value("${benchmark.virtual}") boolean virtual) {
            ThreadFactory threads = virtual
                    ? new VirtualThreadTaskExecutor("handler-").getVirtualThreadFactory()
                    : Executors.defaultThreadFactory();
            return new PlantedService(
                    database,
                    channels.createChannel("127.0.0.1:" + port),
                    virtual ? task -> threads.newThread(task).start() : Executors.newCachedThreadPool(),
                    Executors.newFixedThreadPool(2, threads));
        }

        @Bean
        <T extends ServerBuilder<T>> ServerBuilderCustomizer<T> server(PlantedService service, Truth truth) {
            return server -> server.executor(service::execute).addStreamTracerFactory(truth);
        }
    }
}
