package io.github.rpcresources.stacks.setups;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.grpc.GrpcResources;
import io.grpc.BindableService;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;

/**
 * Apps that build their own server, of which no adapter hears.
 *
 * <p>It also covers {@code UnwiredServicesCheck}.
 */
@ExtendWith(OutputCaptureExtension.class)
class OwnServerTest {
    private static final String NO_STACK = "--spring.grpc.server.enabled=false";

    abstract static class Service {
        @Bean
        BindableService setup() {
            return () -> Apps.service(CompletableFuture::completedFuture);
        }

        ServerBuilder<?> builder() {
            return NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        }
    }

    static class Unwired extends Service {
        @Bean(destroyMethod = "shutdownNow")
        Server server(BindableService setup) throws IOException {
            return builder().addService(setup).build().start();
        }
    }

    static class Wired extends Service {
        @Bean(destroyMethod = "shutdownNow")
        Server server(BindableService setup, GrpcResources grpc) throws IOException {
            ServerBuilder<?> builder = builder().addService(setup);
            grpc.install(builder);
            return builder.build().start();
        }
    }

    @Test
    void servicesThatNothingMeasuresAreNamedInTheLogAndUnderAdvice(CapturedOutput log) {
        try (var app = Apps.start(Unwired.class, NO_STACK)) {
            assertThat(Apps.figures(app).advice()).map(Advice::subject).contains("gRPC server");
            assertThat(log.getAll())
                    .containsPattern("WARN.*the bean 'setup', but no server is wired")
                    .contains("has wired no gRPC server");
        }
    }

    @Test
    void serverWiredByHandIsNamedAndDrawsNoWarning(CapturedOutput log) {
        try (var app = Apps.start(Wired.class, NO_STACK)) {
            assertThat(Apps.figures(app).advice()).map(Advice::subject).doesNotContain("gRPC server");
            assertThat(log)
                    .contains("measuring gRPC calls on the app's own server")
                    .doesNotContain("no server is wired");
        }
    }
}
