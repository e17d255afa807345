package io.github.rpcresources.stacks.operator;

import static io.github.rpcresources.stacks.browser.Browser.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.executor.Tasks;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.spi.History;
import io.github.rpcresources.spi.Spi;
import io.grpc.CallOptions;
import io.grpc.ClientInterceptors;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.ServerServiceDefinition;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.ServerCalls;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;

/** A Spring app with the page, and a gRPC service whose methods cost what a test tells them to. */
final class WatchedApp implements AutoCloseable {
    static final String ADMIN_OPEN = "management.endpoint.rpcresourcesadmin.access=unrestricted";

    static final String NAMES_CALLERS = "rpc-resources.cpu.caller-header=x-tenant";

    private static final ObjectMapper JSON = new ObjectMapper();

    final ConfigurableApplicationContext context;
    final RpcResources resources;

    final Object lock = new Object();

    /** While it is set, the app lets everybody read and nobody write. */
    static volatile boolean deniesWrites;

    private Server server;
    private ManagedChannel channel;

    /** With {@code test.sign-in}, Boot's own security applies: a form, and CSRF protection. */
    @EnableAutoConfiguration
    static class Config {
        @Bean
        @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
        @ConditionalOnProperty(name = "test.sign-in", havingValue = "false", matchIfMissing = true)
        SecurityFilterChain open(HttpSecurity http) throws Exception {
            return http.csrf(csrf -> csrf.disable())
                    .authorizeHttpRequests(requests -> requests.requestMatchers(request ->
                                    deniesWrites && !request.getMethod().equals("GET"))
                            .denyAll()
                            .anyRequest()
                            .permitAll())
                    .build();
        }

        @Bean
        @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
        @ConditionalOnProperty(name = "test.sign-in", havingValue = "false", matchIfMissing = true)
        SecurityWebFilterChain openToo(ServerHttpSecurity http) {
            return http.csrf(csrf -> csrf.disable()).build();
        }
    }

    WatchedApp(WebApplicationType web, String... properties) {
        context = new SpringApplicationBuilder(Config.class)
                .web(web)
                .properties(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "server.shutdown=immediate",
                        "spring.security.user.name=ops",
                        "spring.security.user.password=secret",
                        "management.endpoints.web.exposure.include=*")
                .properties(properties)
                .run();
        resources = context.getBean(RpcResources.class);
    }

    String origin(String server) {
        return "http://127.0.0.1:" + context.getEnvironment().getProperty("local." + server + ".port");
    }

    String page() {
        return origin("server") + "/actuator/rpcresources";
    }

    static MethodDescriptor<HealthCheckRequest, HealthCheckResponse> method(String name) {
        return HealthGrpc.getCheckMethod().toBuilder()
                .setFullMethodName(name)
                .setType(name.endsWith("Stream") ? MethodType.SERVER_STREAMING : MethodType.UNARY)
                .build();
    }

    /** The methods must be of one service. The end of a name may say more: Stream, Locked for the {@link #lock}, or Json for work in Jackson. */
    void serve(List<String> names) throws IOException {
        var service = ServerServiceDefinition.builder(MethodDescriptor.extractFullServiceName(names.get(0)));
        names.forEach(name -> service.addMethod(method(name), ServerCalls.asyncUnaryCall((request, response) -> {
            if (name.endsWith("Locked")) {
                underLock();
            }
            burn(Long.parseLong(request.getService()), name.endsWith("Json"));
            response.onNext(HealthCheckResponse.getDefaultInstance());
            response.onCompleted();
        })));
        GrpcResources grpc = context.getBean(GrpcResources.class);
        String address = InProcessServerBuilder.generateName();
        ServerBuilder<?> builder = InProcessServerBuilder.forName(address).addService(grpc.instrument(service.build()));
        grpc.install(builder);
        server = builder.build().start();
        channel = InProcessChannelBuilder.forName(address).build();
    }

    private void underLock() {
        synchronized (lock) {
            lock.notifyAll();
        }
    }

    /** Stays in Java code for long enough to be sampled. */
    private static void burn(long cpuMillis, boolean inJackson) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + cpuMillis * 1_000_000;
        while (threads.getCurrentThreadCpuTime() < end && !Context.current().isCancelled()) {
            if (inJackson) {
                var unused = JSON.valueToTree(Collections.nCopies(500, Map.of("pears", 7)));
            } else {
                var unused = new BigInteger("12345678901234567890").pow(500);
            }
            Tasks.checkpoint();
        }
    }

    Future<HealthCheckResponse> start(String method, String caller, long cpuMillis) {
        Metadata headers = new Metadata();
        headers.put(Metadata.Key.of("x-tenant", Metadata.ASCII_STRING_MARSHALLER), caller);
        return ClientCalls.futureUnaryCall(
                ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers))
                        .newCall(method(method), CallOptions.DEFAULT),
                HealthCheckRequest.newBuilder()
                        .setService(Long.toString(cpuMillis))
                        .build());
    }

    /** Waits for the call to end, in whatever way. */
    void call(String method, String caller, long cpuMillis) {
        var unusedFailure = catchThrowable(start(method, caller, cpuMillis)::get);
    }

    /** Starts a call that keeps its slot, using no CPU, until the {@link #lock} that the caller holds is free. */
    void occupy(String lockedMethod, String caller) {
        var unused = start(lockedMethod, caller, 0);
        until(() -> assertThat(resources.snapshot().slots().get(0).inUse()).isEqualTo(1));
    }

    void awaitInHistory(String method) {
        until(() -> assertThat(Spi.of(resources).figures().history().since(Instant.MIN))
                .flatExtracting(History.Point::calls)
                .anyMatch(calls -> calls.name().equals(method) && calls.closed() > 0));
    }

    @Override
    public void close() {
        deniesWrites = false;
        if (server != null) {
            channel.shutdownNow();
            server.shutdownNow();
        }
        context.close();
    }
}
