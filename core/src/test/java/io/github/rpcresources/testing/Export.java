package io.github.rpcresources.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.ServerCallHandler;
import io.grpc.Status;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A handler that sends numbered messages in a plain loop, and says how far its calls have got. */
public final class Export {
    public final int messages;
    public final int size;
    public final AtomicInteger sent = new AtomicInteger();
    public final AtomicInteger returned = new AtomicInteger();
    public volatile Thread lastThread;

    public Export(int messages, int size) {
        this.messages = messages;
        this.size = size;
    }

    /** Of messages of 8 KB, which take the same memory in every version of grpc-java. */
    public static Export ofMegabytes(int megabytes) {
        return new Export(megabytes * 128, 8192);
    }

    public ServerCallHandler<byte[], byte[]> handler() {
        return handlerOn(Runnable::run);
    }

    /** The loop runs on the executor, which is given it inside the handler. */
    public ServerCallHandler<byte[], byte[]> handlerOn(Executor executor) {
        return ServerCalls.asyncServerStreamingCall((request, replies) -> executor.execute(() -> sendTo(replies)));
    }

    public void sendTo(StreamObserver<byte[]> observer) {
        sendTo(observer::onNext, observer::onCompleted);
    }

    public void sendTo(Exchange upload) {
        sendTo(upload::send, upload::halfClose);
    }

    private void sendTo(Consumer<byte[]> send, Runnable finish) {
        lastThread = Thread.currentThread();
        try {
            for (int i = 0; i < messages; i++) {
                send.accept(Rpc.numbered(i, size));
                sent.incrementAndGet();
            }
            finish.run();
        } finally {
            returned.incrementAndGet();
        }
    }

    public void awaitReturn() {
        Eventually.eventually(() -> returned.get() > 0);
    }

    /** Reads a call to its end, and expects all of the export. */
    public void assertAllArrives(Exchange download) {
        assertThat(download.reading().code()).isEqualTo(Status.Code.OK);
        assertThat(download.numbers()).isEqualTo(Rpc.upTo(messages));
    }
}
