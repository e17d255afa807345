package io.github.rpcresources.benchmarks.measuring;

import com.google.protobuf.Empty;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The interceptor and tracer path of a unary call, and of each message of a stream. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the setup method.
public class CallBenchmark {
    private static final int BURST = 1000;

    @Param({"none", "ours", "micrometer"})
    public String contender;

    private CallPath unary;
    private CallPath streaming;
    private CallPath.Call stream;
    private ServerCall.Listener<Empty> listener;
    private ServerCall<Empty, Empty> seenByApp;

    @Setup
    public void openAStream() {
        unary = CallPath.unary(contender);
        streaming = new CallPath(contender, MethodType.BIDI_STREAMING, (call, headers) -> {
            seenByApp = call;
            return new ServerCall.Listener<Empty>() {
                @Override
                public void onReady() {
                    sendBurst();
                }
            };
        });
        stream = streaming.new Call();
        var unused = stream.context.attach();
        listener = stream.start();
    }

    @TearDown
    public void check() {
        Figures.check(unary.messages() + streaming.messages() > 0, "No message got through");
        unary.checkMeasured();
        streaming.checkMeasured();
    }

    private void sendBurst() {
        for (int i = 0; i < BURST; i++) {
            seenByApp.sendMessage(Empty.getDefaultInstance());
        }
    }

    @Benchmark
    public void unaryCall() {
        unary.call();
    }

    @Benchmark
    public void received() {
        stream.receive(listener);
    }

    @Benchmark
    @OperationsPerInvocation(BURST)
    public void sentInACallback() {
        listener.onReady();
    }

    @Benchmark
    @OperationsPerInvocation(BURST)
    public void sentFromTheAppsThread() {
        sendBurst();
    }
}
