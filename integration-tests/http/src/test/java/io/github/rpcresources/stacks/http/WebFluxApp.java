package io.github.rpcresources.stacks.http;

import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.annotation.Order;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.ZeroCopyHttpOutputMessage;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.config.CorsRegistry;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.reactive.socket.server.support.HandshakeWebSocketService;
import org.springframework.web.reactive.socket.server.upgrade.ReactorNettyRequestUpgradeStrategy;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

@EnableAutoConfiguration(
        excludeName =
                "org.springframework.boot.tomcat.autoconfigure.actuate.web.server.TomcatReactiveManagementContextAutoConfiguration")
@Import({
    Gates.class,
    SharedHandlers.class,
    CostlyHandlers.class,
    InProcessRpc.class,
    WebFluxApp.Handlers.class,
    WebFluxApp.OnNetty.class
})
class WebFluxApp {
    static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    @Bean
    SecurityWebFilterChain security(ServerHttpSecurity http) {
        return http.authorizeExchange(exchanges -> exchanges
                        .pathMatchers("/secure/**")
                        .authenticated()
                        .anyExchange()
                        .permitAll())
                .httpBasic(Customizer.withDefaults())
                .csrf(csrf -> csrf.disable())
                .build();
    }

    @Bean
    WebFluxConfigurer corsRegistry() {
        return new WebFluxConfigurer() {
            @Override
            public void addCorsMappings(CorsRegistry registry) {
                registry.addMapping("/registered/**")
                        .allowedOrigins(SharedHandlers.SHOP)
                        .allowedMethods("POST");
            }
        };
    }

    /** A plain bean, which has no order. */
    @Bean
    WebFilter ownCors() {
        return (exchange, chain) -> {
            if (exchange.getRequest().getPath().value().startsWith("/filtered/")) {
                exchange.getResponse().getHeaders().setAccessControlAllowOrigin(SharedHandlers.SHOP);
            }
            return chain.filter(exchange);
        };
    }

    /** Names the caller in text, as a filter that reads a token would. */
    @Bean
    @Order(0)
    WebFilter callerNames() {
        return (exchange, chain) -> {
            String name = exchange.getRequest().getQueryParams().getFirst("caller");
            return chain.filter(
                    name == null
                            ? exchange
                            : exchange.mutate()
                                    .request(request -> request.header("x-tenant-name", name))
                                    .build());
        };
    }

    /** Gives the request a context, a thread-local, and a thread that may or may not block. */
    @Bean
    @Order(0)
    WebFilter tenants() {
        return (exchange, chain) -> {
            String tenant = exchange.getRequest().getHeaders().getFirst("x-tenant");
            if (tenant == null) {
                return chain.filter(exchange);
            }
            return Mono.<Void>create(sink -> {
                        TENANT.set(tenant);
                        try {
                            chain.filter(exchange)
                                    .contextWrite(context -> context.put("tenant", tenant))
                                    .subscribe(null, sink::error, sink::success);
                        } finally {
                            TENANT.remove();
                        }
                    })
                    .subscribeOn(tenant.equals("blocking") ? Schedulers.boundedElastic() : Schedulers.parallel());
        };
    }

    @RestController
    static class Handlers {
        private final Gates gates;

        Handlers(Gates gates) {
            this.gates = gates;
        }

        @GetMapping("/where")
        Mono<String> where() {
            String thread = Thread.currentThread().getName() + " local=" + TENANT.get();
            return Mono.deferContextual(context -> Mono.just(thread + " context=" + context.get("tenant")));
        }

        @GetMapping("/blocks/{name}")
        String blocks(@PathVariable String name) {
            return gates.reach(name).join();
        }

        @GetMapping(path = "/idle/in-a-mono", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
        Mono<ResponseEntity<Flux<String>>> idleInAMono() {
            return Mono.just(
                    ResponseEntity.ok(Mono.fromFuture(gates.reach("idle")).flux()));
        }

        @GetMapping("/idle/by-hand")
        Mono<Void> idleByHand(ServerHttpResponse response) {
            return response.writeAndFlushWith(Mono.fromFuture(gates.reach("idle"))
                    .map(text -> Mono.just(response.bufferFactory().wrap(text.getBytes(StandardCharsets.UTF_8)))));
        }

        /** Any answer from another thread is like this one, if the event loop sends it before that thread runs on. */
        @GetMapping("/lingers/{status}")
        Mono<Void> lingers(@PathVariable int status, ServerHttpResponse response) {
            response.setRawStatusCode(status);
            return response.writeWith(Mono.just(response.bufferFactory().wrap(new byte[] {'x'})))
                    .then(Mono.fromFuture(gates.reach("lingers-" + status)))
                    .then();
        }

        @GetMapping("/zero-copy")
        String zeroCopy(ServerWebExchange exchange) {
            return String.valueOf(exchange.getResponse() instanceof ZeroCopyHttpOutputMessage);
        }

        @GetMapping("/upgrade")
        Mono<Void> upgrade(ServerWebExchange exchange) {
            return new HandshakeWebSocketService(new ReactorNettyRequestUpgradeStrategy())
                    .handleRequest(exchange, session -> session.receive().then());
        }
    }

    /** Boot would choose Tomcat, which is here for the other app. The factory's package depends on Boot's version. */
    static class OnNetty implements ImportBeanDefinitionRegistrar {
        @Override
        public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
            String factory = Stream.of("reactor.netty", "web.embedded.netty")
                    .map(name -> "org.springframework.boot." + name + ".NettyReactiveWebServerFactory")
                    .filter(name -> ClassUtils.isPresent(name, null))
                    .findFirst()
                    .orElseThrow();
            registry.registerBeanDefinition("netty", new RootBeanDefinition(factory));
        }
    }
}
