package io.github.rpcresources.stacks;

import com.google.protobuf.StringValue;
import io.github.rpcresources.executor.Tasks;
import io.grpc.BindableService;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCallHandler;
import io.grpc.ServerServiceDefinition;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A service whose costs are known. It has no generated code, so it runs on any protobuf and any grpc-java. */
public class WorkService implements BindableService {
    /** What each costly piece of work takes, by its own thread's CPU clock. */
    static final Duration COST = Duration.ofMillis(50);

    private static final Marshaller<StringValue> TEXT = ProtoUtils.marshaller(StringValue.getDefaultInstance());

    static final MethodDescriptor<StringValue, StringValue> SPIN = method("Spin", MethodType.UNARY, TEXT);
    static final MethodDescriptor<StringValue, StringValue> SLEEP = method("Sleep", MethodType.UNARY, TEXT);
    static final MethodDescriptor<StringValue, StringValue> PARSE =
            method("Parse", MethodType.UNARY, new CostlyParser());
    static final MethodDescriptor<StringValue, StringValue> RUN = method("Run", MethodType.UNARY, TEXT);
    static final MethodDescriptor<StringValue, StringValue> URGENT = method("Urgent", MethodType.UNARY, TEXT);
    static final MethodDescriptor<StringValue, StringValue> UNUSED = method("Unused", MethodType.UNARY, TEXT);
    static final MethodDescriptor<StringValue, StringValue> DOWNLOAD =
            method("Download", MethodType.SERVER_STREAMING, TEXT);
    static final MethodDescriptor<StringValue, StringValue> ECHO = method("Echo", MethodType.BIDI_STREAMING, TEXT);

    private volatile UnaryOperator<String> script = UnaryOperator.identity();

    /** Sets what {@code Run} and {@code Urgent} do with a request. */
    void onRun(UnaryOperator<String> script) {
        this.script = script;
    }

    @Override
    public ServerServiceDefinition bindService() {
        return ServerServiceDefinition.builder("test.Work")
                .addMethod(SPIN, unary(WorkService::spin))
                .addMethod(SLEEP, unary(WorkService::sleep))
                .addMethod(PARSE, unary(UnaryOperator.identity()))
                .addMethod(RUN, unary(text -> script.apply(text)))
                .addMethod(URGENT, unary(text -> script.apply(text)))
                .addMethod(UNUSED, unary(UnaryOperator.identity()))
                .addMethod(DOWNLOAD, ServerCalls.asyncServerStreamingCall(WorkService::download))
                .addMethod(ECHO, ServerCalls.asyncBidiStreamingCall(replies -> replies))
                .build();
    }

    private static void download(StringValue count, StreamObserver<StringValue> replies) {
        IntStream.range(0, Integer.parseInt(count.getValue())).forEach(i -> replies.onNext(StringValue.of("" + i)));
        replies.onCompleted();
    }

    static String spin(String text) {
        var threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + COST.toNanos();
        while (threads.getCurrentThreadCpuTime() < end) {
            Tasks.checkpoint();
        }
        return text;
    }

    private static String sleep(String text) {
        return new CompletableFuture<String>()
                .completeOnTimeout(text, COST.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private static ServerCallHandler<StringValue, StringValue> unary(UnaryOperator<String> handler) {
        return ServerCalls.asyncUnaryCall((request, reply) -> {
            reply.onNext(StringValue.of(handler.apply(request.getValue())));
            reply.onCompleted();
        });
    }

    private static MethodDescriptor<StringValue, StringValue> method(
            String name, MethodType type, Marshaller<StringValue> requests) {
        return MethodDescriptor.newBuilder(requests, TEXT)
                .setFullMethodName("test.Work/" + name)
                .setType(type)
                .build();
    }

    private static final class CostlyParser implements Marshaller<StringValue> {
        @Override
        public InputStream stream(StringValue value) {
            return TEXT.stream(value);
        }

        @Override
        public StringValue parse(InputStream stream) {
            return StringValue.of(spin(TEXT.parse(stream).getValue()));
        }
    }
}
