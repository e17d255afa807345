package io.github.rpcresources.stacks.setups;

import com.google.protobuf.StringValue;
import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerServiceDefinition;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts Boot apps that have no web server, and makes small services for them. */
final class Apps {
    static final MethodDescriptor<StringValue, StringValue> ASK = method("Ask", MethodType.UNARY);
    static final MethodDescriptor<StringValue, StringValue> LIST = method("List", MethodType.SERVER_STREAMING);

    private Apps() {}

    @EnableAutoConfiguration
    static class AutoConfigured {}

    static ConfigurableApplicationContext start(Class<?> beans, String... arguments) {
        return new SpringApplicationBuilder(AutoConfigured.class, beans)
                .properties("spring.grpc.server.address=127.0.0.1", "spring.grpc.server.port=0")
                .run(arguments);
    }

    static ResourcesSnapshot figures(ApplicationContext app) {
        return app.getBean(RpcResources.class).snapshot();
    }

    static SlotPoolSnapshot pool(ApplicationContext app) {
        return figures(app).slots().get(0);
    }

    private static MethodDescriptor<StringValue, StringValue> method(String name, MethodType type) {
        var text = ProtoUtils.marshaller(StringValue.getDefaultInstance());
        return MethodDescriptor.newBuilder(text, text)
                .setType(type)
                .setFullMethodName("test.Setup/" + name)
                .build();
    }

    /** Returns a service whose Ask answers when the function's future does, and whose List counts to its request. */
    static ServerServiceDefinition service(Function<String, CompletableFuture<String>> ask) {
        return ServerServiceDefinition.builder("test.Setup")
                .addMethod(ASK, ServerCalls.asyncUnaryCall((request, reply) -> {
                    var unused = ask.apply(request.getValue()).thenAccept(answer -> {
                        reply.onNext(StringValue.of(answer));
                        reply.onCompleted();
                    });
                }))
                .addMethod(LIST, ServerCalls.asyncServerStreamingCall((count, replies) -> {
                    IntStream.range(0, Integer.parseInt(count.getValue()))
                            .forEach(i -> replies.onNext(StringValue.of("" + i)));
                    replies.onCompleted();
                }))
                .build();
    }

    static Future<StringValue> ask(Channel channel, String text) {
        return ClientCalls.futureUnaryCall(
                channel.newCall(ASK, CallOptions.DEFAULT.withDeadlineAfter(1, TimeUnit.MINUTES)), StringValue.of(text));
    }

    static Iterable<StringValue> list(Channel channel, int count) {
        List<StringValue> all = new ArrayList<>();
        ClientCalls.blockingServerStreamingCall(channel, LIST, CallOptions.DEFAULT, StringValue.of("" + count))
                .forEachRemaining(all::add);
        return all;
    }
}
