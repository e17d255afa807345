package io.github.rpcresources.stacks.setups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.StringValue;
import io.github.rpcresources.stacks.Boot4App;
import io.grpc.BindableService;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.stub.MetadataUtils;
import io.micrometer.core.instrument.binder.grpc.GrpcServerObservationContext;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.springframework.boot.grpc.server.autoconfigure.GrpcServerExecutorProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.grpc.client.interceptor.security.BasicAuthenticationInterceptor;
import org.springframework.grpc.server.GlobalServerInterceptor;
import org.springframework.grpc.server.security.AuthenticationProcessInterceptor;
import org.springframework.grpc.server.security.GrpcSecurity;
import org.springframework.security.config.Customizer;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;

/** Calls that wait for a slot, with Spring Security and observations on. */
class SecuredQueueTest {
    private static final Metadata.Key<String> ID = Metadata.Key.of("x-id", Metadata.ASCII_STRING_MARSHALLER);
    private static final Context.Key<String> CONTEXT_ID = Context.key("id");

    static class Beans {
        final CompletableFuture<String> holder = new CompletableFuture<>();
        final ExecutorService threads = Executors.newFixedThreadPool(4);
        final Queue<Object> leftOnThreads = new ConcurrentLinkedQueue<>();

        @Bean
        BindableService setup(ObservationRegistry observations) {
            return () -> Apps.service(text -> text.equals("hold")
                    ? holder
                    : CompletableFuture.completedFuture(String.join(
                            " ",
                            SecurityContextHolder.getContext()
                                    .getAuthentication()
                                    .getName(),
                            MDC.get("id"),
                            idOf(observations.getCurrentObservation().getContext()),
                            CONTEXT_ID.get())));
        }

        private static String idOf(Observation.Context observed) {
            return ((GrpcServerObservationContext) observed).getCarrier().get(ID);
        }

        @Bean
        UserDetailsService anyUser() {
            return name -> User.withUsername(name).password("{noop}any").build();
        }

        @Bean
        @GlobalServerInterceptor
        AuthenticationProcessInterceptor security(GrpcSecurity grpc) throws Exception {
            return grpc.authorizeRequests(requests -> requests.allRequests().authenticated())
                    .httpBasic(Customizer.withDefaults())
                    .build();
        }

        @Bean
        @GlobalServerInterceptor
        ServerInterceptor contextId() {
            return new ServerInterceptor() {
                @Override
                public <Q, R> ServerCall.Listener<Q> interceptCall(
                        ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                    return Contexts.interceptCall(
                            Context.current().withValue(CONTEXT_ID, headers.get(ID)), call, headers, next);
                }
            };
        }

        /** Fills the MDC while an observation's scope is open, as tracing does. */
        @Bean
        ObservationHandler<GrpcServerObservationContext> mdc() {
            return new ObservationHandler<>() {
                @Override
                public boolean supportsContext(Observation.Context observed) {
                    return observed instanceof GrpcServerObservationContext;
                }

                @Override
                public void onScopeOpened(GrpcServerObservationContext observed) {
                    MDC.put("id", idOf(observed));
                }

                @Override
                public void onScopeClosed(GrpcServerObservationContext observed) {
                    MDC.remove("id");
                }
            };
        }

        @Bean
        GrpcServerExecutorProvider inspectedExecutor(ObservationRegistry observations) {
            return () -> task -> threads.execute(() -> {
                task.run();
                Stream.of(
                                SecurityContextHolder.getContext().getAuthentication(),
                                MDC.get("id"),
                                observations.getCurrentObservation(),
                                CONTEXT_ID.get())
                        .filter(Objects::nonNull)
                        .forEach(leftOnThreads::add);
            });
        }
    }

    private static Channel as(Channel channel, String id) {
        Metadata headers = new Metadata();
        headers.put(ID, id);
        return ClientInterceptors.intercept(
                channel,
                MetadataUtils.newAttachHeadersInterceptor(headers),
                new BasicAuthenticationInterceptor(id, "any"));
    }

    @Test
    void eachHandlerSeesItsOwnPrincipalMdcObservationAndContextAndLeavesNone() throws Exception {
        Beans beans;
        try (var app = Apps.start(Beans.class, "--rpc-resources.slots.limit=1", "--rpc-resources.slots.max-wait=1h")) {
            beans = app.getBean(Beans.class);
            Channel channel = Boot4App.channelTo(app);
            Future<StringValue> holding = Apps.ask(as(channel, "holder"), "hold");
            await().atMost(Duration.ofMinutes(1)).until(() -> Apps.pool(app).inUse() == 1);
            List<Future<StringValue>> calls = IntStream.range(0, 200)
                    .mapToObj(i -> Apps.ask(as(channel, "u" + i), ""))
                    .toList();
            await().atMost(Duration.ofMinutes(1)).until(() -> Apps.pool(app).waiting() == 200);

            assertThatThrownBy(Apps.ask(channel, "stranger")::get).hasMessageContaining("UNAUTHENTICATED");
            assertThat(Apps.pool(app).arrivals()).isEqualTo(201);
            beans.holder.complete("");

            holding.get();
            for (int i = 0; i < calls.size(); i++) {
                assertThat(calls.get(i).get().getValue().split(" ", -1))
                        .hasSize(4)
                        .containsOnly("u" + i);
            }
        }
        beans.threads.shutdown();
        assertThat(beans.threads.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        assertThat(beans.leftOnThreads).isEmpty();
    }
}
