package io.github.rpcresources.stacks.http;

import io.github.rpcresources.RpcResources;
import io.grpc.servlet.jakarta.ServletAdapter;
import io.micrometer.observation.ObservationRegistry;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.websocket.DeploymentException;
import jakarta.websocket.Endpoint;
import jakarta.websocket.EndpointConfig;
import jakarta.websocket.Session;
import jakarta.websocket.server.ServerContainer;
import jakarta.websocket.server.ServerEndpointConfig;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.http.HttpStatus;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.firewall.DefaultHttpFirewall;
import org.springframework.security.web.firewall.FirewalledRequest;
import org.springframework.security.web.firewall.HttpFirewall;
import org.springframework.security.web.firewall.StrictHttpFirewall;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.filter.ServerHttpObservationFilter;
import org.springframework.web.servlet.config.annotation.CorsRegistry;
import org.springframework.web.servlet.config.annotation.ViewControllerRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import org.springframework.web.util.ContentCachingRequestWrapper;

@EnableAutoConfiguration
@Import({Gates.class, SharedHandlers.class, CostlyHandlers.class, InProcessRpc.class, MvcApp.Handlers.class})
class MvcApp {
    @Bean
    SecurityFilterChain security(HttpSecurity http) throws Exception {
        return http.authorizeHttpRequests(requests -> requests.requestMatchers(
                                request -> request.getRequestURI().startsWith("/secure/"))
                        .authenticated()
                        .anyRequest()
                        .permitAll())
                .httpBasic(Customizer.withDefaults())
                .cors(cors -> cors.disable())
                .csrf(csrf -> csrf.disable())
                .build();
    }

    /** Lets through the paths that an app with no Spring Security would get. */
    @Bean
    HttpFirewall firewall() {
        var strict = new StrictHttpFirewall();
        return new DefaultHttpFirewall() {
            @Override
            public FirewalledRequest getFirewalledRequest(HttpServletRequest request) {
                if (!request.getRequestURI().endsWith("/own-page")) {
                    return strict.getFirewalledRequest(request);
                }
                return new FirewalledRequest(request) {
                    @Override
                    public void reset() {}
                };
            }
        };
    }

    @Bean
    WebMvcConfigurer corsRegistry() {
        return new WebMvcConfigurer() {
            @Override
            public void addCorsMappings(CorsRegistry registry) {
                registry.addMapping("/registered/**")
                        .allowedOrigins(SharedHandlers.SHOP)
                        .allowedMethods("POST");
            }
        };
    }

    @Bean
    FilterRegistrationBean<Filter> caching() {
        var registration = new FilterRegistrationBean<Filter>((request, response, chain) ->
                chain.doFilter(new ContentCachingRequestWrapper((HttpServletRequest) request, 100), response));
        registration.addUrlPatterns("/own-wrapper");
        return registration;
    }

    /** Has another thread complete a request between a filter's finding it async and asking for its context. */
    @Bean
    FilterRegistrationBean<Filter> worstMoment() {
        var registration = new FilterRegistrationBean<Filter>((request, response, chain) -> chain.doFilter(
                new HttpServletRequestWrapper((HttpServletRequest) request) {
                    @Override
                    public AsyncContext getAsyncContext() {
                        CompletableFuture.runAsync(super.getAsyncContext()::complete)
                                .join();
                        return super.getAsyncContext();
                    }
                },
                response));
        registration.addUrlPatterns("/bare-async/worst-moment");
        return registration;
    }

    /** As Boot has it, but for one path: this filter itself may throw if another thread completes the request as it returns. */
    @Bean
    FilterRegistrationBean<ServerHttpObservationFilter> observations(ObservationRegistry registry) {
        var registration =
                new FilterRegistrationBean<ServerHttpObservationFilter>(new ServerHttpObservationFilter(registry) {
                    @Override
                    protected boolean shouldNotFilter(HttpServletRequest request) {
                        return request.getRequestURI().equals("/completes-elsewhere");
                    }
                });
        registration.setOrder(Ordered.HIGHEST_PRECEDENCE + 1);
        registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC);
        return registration;
    }

    /** A plain bean, which has no order. */
    @Bean
    Filter ownCors() {
        return (request, response, chain) -> {
            if (((HttpServletRequest) request).getRequestURI().startsWith("/filtered/")) {
                ((HttpServletResponse) response).setHeader("Access-Control-Allow-Origin", SharedHandlers.SHOP);
            }
            chain.doFilter(request, response);
        };
    }

    @Bean
    @ConditionalOnProperty("test.catch-all")
    WebMvcConfigurer catchAll() {
        return new WebMvcConfigurer() {
            @Override
            public void addViewControllers(ViewControllerRegistry registry) {
                registry.addStatusController("/*", HttpStatus.NO_CONTENT);
            }
        };
    }

    @Bean
    ServletRegistrationBean<HttpServlet> rpcServlet() {
        return new ServletRegistrationBean<>(new RpcServlet(), "/shop.v1.Cart/*");
    }

    @Bean
    ServletRegistrationBean<HttpServlet> ownServlet() {
        return new ServletRegistrationBean<>(new OwnServlet(), "/own/*", "/own-page");
    }

    /** Is built like grpc-java's servlet. */
    @SuppressWarnings("serial")
    static final class RpcServlet extends HttpServlet {
        private final ServletAdapter adapter = new ServletAdapter();

        @Override
        protected void doPost(HttpServletRequest request, HttpServletResponse response) {
            adapter.doPost(response);
        }
    }

    @SuppressWarnings("serial")
    static final class OwnServlet extends HttpServlet {
        @Override
        protected void service(HttpServletRequest request, HttpServletResponse response) {}
    }

    @RestController
    static class Handlers {
        private final Gates gates;
        private final SharedHandlers shared;
        private final InProcessRpc rpc;
        private final RpcResources resources;

        Handlers(Gates gates, SharedHandlers shared, InProcessRpc rpc, RpcResources resources) {
            this.shared = shared;
            this.gates = gates;
            this.rpc = rpc;
            this.resources = resources;
        }

        @GetMapping("/forward")
        void forward(HttpServletRequest request, HttpServletResponse response) throws IOException, ServletException {
            request.getRequestDispatcher("/echo/forwarded").forward(request, response);
        }

        @GetMapping("/cost/callable/{id}")
        Callable<String> callable() {
            return () -> shared.burn(200);
        }

        @GetMapping("/times-out")
        DeferredResult<String> timesOut() {
            return new DeferredResult<>(1L);
        }

        @GetMapping("/async-twice/{name}")
        Callable<CompletableFuture<String>> asyncTwice(@PathVariable String name) {
            return () -> gates.reach(name);
        }

        @GetMapping("/bare-async/{name}")
        void bareAsync(@PathVariable String name, HttpServletRequest request) {
            AsyncContext async = request.startAsync();
            var unused = gates.reach(name).thenRun(async::complete);
        }

        /** Another thread completes the request at about the time that the filters return. */
        @GetMapping("/completes-elsewhere")
        void completesElsewhere(HttpServletRequest request) {
            AsyncContext async = request.startAsync();
            var running = new AtomicBoolean();
            long delayNanos = ThreadLocalRandom.current().nextLong(100_000);
            resources.executor().group("jobs").execute(() -> {
                running.set(true);
                for (long start = System.nanoTime(); System.nanoTime() - start < delayNanos; ) {
                    Thread.onSpinWait();
                }
                async.complete();
            });
            while (!running.get()) {
                Thread.onSpinWait();
            }
        }

        @GetMapping("/emitter/{name}")
        SseEmitter emitter(@PathVariable String name) throws IOException {
            var emitter = new SseEmitter();
            emitter.send("first");
            var unused = gates.reach(name).thenRun(emitter::complete);
            return emitter;
        }

        @GetMapping("/idle/sse-emitter")
        SseEmitter idleSseEmitter() {
            return sendingLater(new SseEmitter(0L));
        }

        @GetMapping("/idle/emitter")
        ResponseBodyEmitter idleEmitter() {
            return sendingLater(new ResponseBodyEmitter(0L));
        }

        @GetMapping("/report/emitter")
        ResponseBodyEmitter reportEmitter() {
            var emitter = new ResponseBodyEmitter(0L);
            resources.executor().group("jobs").execute(() -> {
                blocks("report");
                emitter.complete();
            });
            return emitter;
        }

        private <E extends ResponseBodyEmitter> E sendingLater(E emitter) {
            var unused = gates.reach("idle").thenAccept(text -> {
                try {
                    emitter.send(text);
                    emitter.complete();
                } catch (IOException e) {
                    emitter.completeWithError(e);
                }
            });
            return emitter;
        }

        @GetMapping("/blocks/{name}")
        String blocks(@PathVariable String name) {
            return gates.reach(name).join();
        }

        @GetMapping("/thread")
        String thread() {
            return Thread.currentThread().toString();
        }

        /** Goes by the wall clock, since a virtual thread has none for its CPU. */
        @GetMapping("/spins/{millis}")
        void spins(@PathVariable long millis) {
            for (long start = System.nanoTime(); System.nanoTime() - start < millis * 1_000_000; ) {
                Thread.onSpinWait();
            }
        }

        @GetMapping("/blocks-in-callable/{name}")
        Callable<String> blocksInCallable(@PathVariable String name) {
            return () -> blocks(name);
        }

        @GetMapping("/blocks-in-body/{name}")
        StreamingResponseBody blocksInBody(@PathVariable String name) {
            return out -> out.write(blocks(name).getBytes(StandardCharsets.UTF_8));
        }

        @PostMapping("/own-wrapper")
        String ownWrapper(HttpServletRequest request) throws IOException {
            return request.getReader().readLine() + " " + (request instanceof ContentCachingRequestWrapper);
        }

        @PostMapping("/reads-on")
        void readsOn(HttpServletRequest request) throws IOException {
            String first = request.getReader().readLine();
            AsyncContext async = request.startAsync();
            String second = async.getRequest().getReader().readLine();
            async.getResponse().getWriter().print(first + " then " + second);
            async.complete();
        }

        /** Stops at the last line, and so never sees the end of the body. */
        @PostMapping("/upload/lines/{count}")
        String uploadLines(@PathVariable int count, HttpServletRequest request) throws IOException {
            for (int i = 0; i < count; i++) {
                gates.reached.add(request.getReader().readLine());
            }
            return blocks("read");
        }

        @GetMapping("/formats")
        void formats(HttpServletResponse response) throws IOException {
            response.setLocale(Locale.GERMANY);
            // Spring Security's wrapper has a writer of its own, so this takes the starter's, which is innermost.
            var innermost = (ServletResponseWrapper) response;
            while (innermost.getResponse() instanceof ServletResponseWrapper inner) {
                innermost = inner;
            }
            innermost.getResponse().getWriter().printf("%.1f ", 1.5);
            innermost.getWriter().printf("%.1f ", 1.5).format("%.1f", 1.5);
        }

        @GetMapping("/streaming-body/{name}")
        StreamingResponseBody streamingBody(@PathVariable String name) {
            return out -> {
                CompletableFuture<String> gate = gates.reach(name);
                out.write("first".repeat(10_000).getBytes(StandardCharsets.UTF_8));
                gate.join();
            };
        }

        @GetMapping("/blocking-events/{name}")
        void blockingEvents(@PathVariable String name, HttpServletResponse response) throws IOException {
            response.setContentType("text/event-stream");
            flushAndWait(name, response);
        }

        @GetMapping("/large/{name}")
        void flushAndWait(@PathVariable String name, HttpServletResponse response) throws IOException {
            CompletableFuture<String> gate = gates.reach(name);
            response.getWriter().print("first");
            response.getWriter().flush();
            gate.join();
        }

        @GetMapping("/upgrade")
        void upgrade(HttpServletRequest request, HttpServletResponse response) throws IOException, DeploymentException {
            var container = (ServerContainer) request.getServletContext().getAttribute(ServerContainer.class.getName());
            var endpoint = ServerEndpointConfig.Builder.create(IdleSocket.class, "/upgrade")
                    .build();
            container.upgradeHttpToWebSocket(request, response, endpoint, Map.of());
        }

        @GetMapping("/rpc")
        String rpc() {
            return rpc.call(Duration.ofSeconds(10));
        }

        @GetMapping("/rpc-in-task")
        CompletableFuture<String> rpcInTask() {
            return CompletableFuture.supplyAsync(this::rpc, resources.executor().group("jobs"));
        }
    }

    public static final class IdleSocket extends Endpoint {
        @Override
        public void onOpen(Session session, EndpointConfig config) {}
    }
}
