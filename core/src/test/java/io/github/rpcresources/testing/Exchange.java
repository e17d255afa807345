package io.github.rpcresources.testing;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/** A client call and everything that it has received. */
public final class Exchange extends ClientCall.Listener<byte[]> {
    public final ClientCall<byte[], byte[]> call;
    private final Queue<byte[]> messages = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Status> status = new CompletableFuture<>();
    private volatile Metadata trailers;
    private volatile boolean sawHeaders;
    private volatile boolean autoRequest;

    public Exchange(Channel channel, MethodDescriptor<byte[], byte[]> method, CallOptions options, Metadata headers) {
        call = channel.newCall(method, options);
        call.start(this, headers);
    }

    /** Requests one message at a time, as the stubs do. */
    @CanIgnoreReturnValue
    public Exchange reading() {
        autoRequest = true;
        call.request(1);
        return this;
    }

    @CanIgnoreReturnValue
    public Exchange send(byte[] message) {
        call.sendMessage(message);
        return this;
    }

    @CanIgnoreReturnValue
    public Exchange halfClose() {
        call.halfClose();
        return this;
    }

    public void cancel() {
        call.cancel("cancelled by the test", null);
    }

    public List<byte[]> messages() {
        return List.copyOf(messages);
    }

    public List<Integer> numbers() {
        return messages.stream().map(Rpc::numberOf).toList();
    }

    public boolean isClosed() {
        return status.isDone();
    }

    /** Waits for the call to end. */
    public Status status() {
        return status.orTimeout(60, TimeUnit.SECONDS).join();
    }

    public Status.Code code() {
        return status().getCode();
    }

    public Metadata trailers() {
        return trailers;
    }

    public boolean sawHeaders() {
        return sawHeaders;
    }

    @Override
    public void onHeaders(Metadata headers) {
        sawHeaders = true;
    }

    @Override
    public void onMessage(byte[] message) {
        messages.add(message);
        if (autoRequest) {
            call.request(1);
        }
    }

    @Override
    public void onClose(Status closedWith, Metadata closingTrailers) {
        trailers = closingTrailers;
        status.complete(closedWith);
    }
}
