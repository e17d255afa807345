package io.github.rpcresources.stacks;

import com.google.protobuf.StringValue;
import io.grpc.BindableService;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerServiceDefinition;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.util.function.UnaryOperator;

/** Answers each message of a stream as a script says. Every test has a method of its own, and so its own meters. */
public class ObservedService implements BindableService {
    /** The methods. */
    public enum Method {
        PLAIN,
        RETAGGED,
        REMOVED,
        FILTERED,
        DENIED,
        SCOPED,
        FAILING,
        UNOBSERVED,
        HANDLED;

        MethodDescriptor<StringValue, StringValue> descriptor() {
            var text = ProtoUtils.marshaller(StringValue.getDefaultInstance());
            return MethodDescriptor.newBuilder(text, text)
                    .setFullMethodName("test.Observed/" + name())
                    .setType(MethodType.BIDI_STREAMING)
                    .build();
        }
    }

    private volatile UnaryOperator<String> script = UnaryOperator.identity();

    void onMessage(UnaryOperator<String> script) {
        this.script = script;
    }

    @Override
    public ServerServiceDefinition bindService() {
        ServerServiceDefinition.Builder service = ServerServiceDefinition.builder("test.Observed");
        for (Method method : Method.values()) {
            service.addMethod(method.descriptor(), ServerCalls.asyncBidiStreamingCall(Answers::new));
        }
        return service.build();
    }

    private final class Answers implements StreamObserver<StringValue> {
        private final StreamObserver<StringValue> replies;

        Answers(StreamObserver<StringValue> replies) {
            this.replies = replies;
        }

        @Override
        public void onNext(StringValue request) {
            replies.onNext(StringValue.of(script.apply(request.getValue())));
        }

        @Override
        public void onError(Throwable error) {}

        @Override
        public void onCompleted() {
            replies.onCompleted();
        }
    }
}
