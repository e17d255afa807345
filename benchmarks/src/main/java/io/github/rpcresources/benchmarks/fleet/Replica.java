package io.github.rpcresources.benchmarks.fleet;

import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.bucket4j.redis.jedis.Bucket4jJedis;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.autoconfigure.live.LiveSettings;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnThreading;
import org.springframework.boot.grpc.server.autoconfigure.GrpcServerExecutorProvider;
import org.springframework.boot.thread.Threading;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import redis.clients.jedis.RedisClient;

/** One server of the fleet, with load reports on. Its arguments are more properties, as in {@code key=value}. */
public final class Replica {
    private final ApplicationContext app;
    private final ReplicaService service;

    private Replica(String[] arguments) {
        Map<String, Object> properties = new HashMap<>(Map.of(
                "spring.application.name", "shop",
                "logging.level.io.github.rpcresources", "error",
                "rpc-resources.load-reports.enabled", true));
        Stream.of(arguments).map(each -> each.split("=", 2)).forEach(pair -> properties.put(pair[0], pair[1]));
        this.app = SpringApp.run(List.of(ReplicaService.class, Beans.class), properties);
        this.service = app.getBean(ReplicaService.class);
    }

    public static void main(String[] arguments) {
        Child.answer(new Replica(arguments)::answer);
    }

    private Object answer(List<String> words) {
        return switch (words.get(0)) {
            case "port" -> SpringApp.grpcPort(app);
            case "http-port" -> SpringApp.httpPort(app);
            case "service-millis" -> {
                service.serviceMillis = Long.parseLong(words.get(1));
                yield "done";
            }
            case "calibrate" -> {
                service.roundsPerMicro = Cpu.roundsPerMicro();
                yield "done";
            }
            case "set" -> {
                app.getBean(LiveSettings.class).override(Map.of(words.get(1), words.get(2)), Duration.ofHours(1), null);
                yield "done";
            }
            case "tenant-cpu" -> service.cpuNanosOf(words.get(1)).sum();
            case "advice" ->
                app.getBean(RpcResources.class).snapshot().advice().stream()
                        .map(Advice::finding)
                        .toList();
            default -> throw new IllegalArgumentException("Unknown question: " + words);
        };
    }

    @Configuration(proxyBeanMethods = false)
    static class Beans {
        @Bean
        @ConditionalOnProperty("benchmark.redis-port")
        ProxyManager<byte[]> buckets(@Value("${benchmark.redis-port}") int port) {
            return Bucket4jJedis.casBasedBuilder(RedisClient.create("127.0.0.1", port))
                    .build();
        }

        @Bean
        @ConditionalOnThreading(Threading.VIRTUAL)
        GrpcServerExecutorProvider virtualThreads() {
            return VirtualThreadTaskExecutor::new;
        }
    }
}
