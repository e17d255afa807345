package io.github.rpcresources.benchmarks.unary;

import com.sun.management.ThreadMXBean;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.github.rpcresources.benchmarks.harness.SpringApp;
import io.grpc.BindableService;
import io.grpc.Channel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.ServerBuilder;
import io.grpc.ServerServiceDefinition;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.grpc.client.GrpcChannelBuilderCustomizer;
import org.springframework.grpc.client.GrpcChannelFactory;
import org.springframework.grpc.server.ServerBuilderCustomizer;

/**
 * A contender's process, which is a server or a client. It answers {@code port}, {@code usage}, {@code observed}, {@code
 * measured}, {@code batched} and {@code call PORT IN-FLIGHT SECONDS}.
 */
public final class UnaryApp {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final ApplicationContext app;
    private final Map<String, Channel> channels = new HashMap<>();

    /** By thread, so that those that have ended still count. */
    private final Map<Long, Long> allocatedBytes = new HashMap<>();

    private UnaryApp(Contender contender) {
        Map<String, Object> properties = new HashMap<>(contender.properties());
        properties.put("benchmark.contender", contender.name());
        properties.put("logging.level.io.grpc.netty", "error"); // A timed run ends with calls in flight.
        this.app = SpringApp.run(List.of(Beans.class), properties);
    }

    public static void main(String[] arguments) {
        Child.answer(new UnaryApp(Contender.valueOf(arguments[0]))::answer);
    }

    private Object answer(List<String> words) {
        return switch (words.get(0)) {
            case "port" -> SpringApp.grpcPort(app);
            case "usage" -> usage().print();
            case "observed" ->
                app.getBean(MeterRegistry.class).find("grpc.server").timers().stream()
                        .mapToLong(Timer::count)
                        .sum();
            case "measured" ->
                app.getBean(RpcResources.class).snapshot().methods().stream()
                        .mapToLong(method -> method.calls())
                        .sum();
            case "batched" ->
                app.getBean(RpcResources.class).snapshot().batching().calls().count();
            case "call" -> call(words.get(1), Integer.parseInt(words.get(2)), Double.parseDouble(words.get(3)));
            default -> throw new IllegalArgumentException("Unknown question: " + words);
        };
    }

    private Usage usage() {
        for (long thread : THREADS.getAllThreadIds()) {
            allocatedBytes.merge(thread, Math.max(0, THREADS.getThreadAllocatedBytes(thread)), Math::max);
        }
        return new Usage(
                System.nanoTime(),
                app.getBean(Service.class).calls.sum(),
                Cpu.processNanos(),
                allocatedBytes.values().stream().mapToLong(bytes -> bytes).sum());
    }

    private double call(String port, int inFlight, double seconds) {
        Channel channel = channels.computeIfAbsent(
                port, any -> app.getBean(GrpcChannelFactory.class).createChannel("127.0.0.1:" + port));
        var method = Calls.method(Handler.EMPTY.name());
        return Calls.closedLoop(channel, () -> method, inFlight, seconds);
    }

    /** Has a method for each {@link Handler}, and counts their calls. */
    static final class Service implements BindableService {
        private final LongAdder calls = new LongAdder();

        @Override
        public ServerServiceDefinition bindService() {
            var service = ServerServiceDefinition.builder(Calls.SERVICE);
            for (Handler handler : Handler.values()) {
                service.addMethod(Calls.method(handler.name()), Calls.handler(() -> {
                    handler.work();
                    calls.increment();
                }));
            }
            return service.build();
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Beans {
        private final @Nullable Executor ownExecutor;

        Beans(@Value("${benchmark.contender}") Contender contender) {
            this.ownExecutor = contender.ownExecutor();
        }

        @Bean
        Service service() {
            return new Service();
        }

        @Bean
        <T extends ServerBuilder<T>> ServerBuilderCustomizer<T> serverExecutor() {
            return server -> {
                if (ownExecutor != null) {
                    server.executor(ownExecutor);
                }
            };
        }

        @Bean
        <T extends ManagedChannelBuilder<T>> GrpcChannelBuilderCustomizer<T> channelExecutor() {
            return (target, channel) -> {
                if (ownExecutor != null) {
                    channel.executor(ownExecutor);
                }
            };
        }
    }
}
