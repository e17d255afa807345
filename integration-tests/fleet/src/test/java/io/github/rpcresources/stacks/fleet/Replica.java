package io.github.rpcresources.stacks.fleet;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.Empty;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.advice.Advice;
import io.grpc.BindableService;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCalls;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.grpc.server.lifecycle.GrpcServerLifecycle;

/** A server on loopback, whose one method sleeps. */
final class Replica implements AutoCloseable {
    static final MethodDescriptor<Empty, Empty> WORK = MethodDescriptor.newBuilder(
                    ProtoUtils.marshaller(Empty.getDefaultInstance()),
                    ProtoUtils.marshaller(Empty.getDefaultInstance()))
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName("test.Fleet/Work")
            .build();

    final ConfigurableApplicationContext context;
    final AtomicInteger served = new AtomicInteger();

    Replica(int sleepMillis, Class<?> beans, String... properties) {
        BindableService service = () -> ServerServiceDefinition.builder("test.Fleet")
                .addMethod(WORK, ServerCalls.asyncUnaryCall((request, reply) -> {
                    Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(sleepMillis));
                    served.incrementAndGet();
                    reply.onNext(request);
                    reply.onCompleted();
                }))
                .build();
        context = new SpringApplicationBuilder(beans)
                .web(WebApplicationType.NONE)
                .initializers(app -> app.getBeanFactory().registerSingleton("work", service))
                .properties(
                        "spring.grpc.server.address=127.0.0.1",
                        "spring.grpc.server.port=0",
                        "spring.grpc.server.shutdown.grace-period=0s")
                .properties(properties)
                .run();
    }

    int port() {
        return context.getBean(GrpcServerLifecycle.class).getPort();
    }

    List<String> findings() {
        return context.getBean(RpcResources.class).snapshot().advice().stream()
                .map(Advice::finding)
                .toList();
    }

    @Override
    public void close() {
        context.close();
    }
}
