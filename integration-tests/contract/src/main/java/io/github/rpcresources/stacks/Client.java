package io.github.rpcresources.stacks;

import com.google.protobuf.StringValue;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptors;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Makes calls whose replies can be waited for. */
record Client(Channel channel) {
    Client as(String user) {
        return with(Authentication.USER, user);
    }

    Client with(Metadata.Key<String> header, String value) {
        Metadata headers = new Metadata();
        headers.put(header, value);
        return new Client(ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers)));
    }

    CompletableFuture<List<String>> call(MethodDescriptor<StringValue, StringValue> method, String... requests) {
        return exchange(method, Stream.of(requests).map(StringValue::of).toList())
                .thenApply(
                        replies -> replies.stream().map(StringValue::getValue).toList());
    }

    /** Sends all the requests, and gathers all the replies. */
    <Q, R> CompletableFuture<List<R>> exchange(MethodDescriptor<Q, R> method, List<Q> requests) {
        var replies = new Replies<R>();
        ClientCall<Q, R> call = channel.newCall(method, CallOptions.DEFAULT.withDeadlineAfter(1, TimeUnit.MINUTES));
        StreamObserver<Q> upload = ClientCalls.asyncBidiStreamingCall(call, replies);
        requests.forEach(upload::onNext);
        upload.onCompleted();
        return replies.all;
    }

    private static final class Replies<R> implements StreamObserver<R> {
        final CompletableFuture<List<R>> all = new CompletableFuture<>();
        private final List<R> received = new ArrayList<>();

        @Override
        public void onNext(R reply) {
            received.add(reply);
        }

        @Override
        public void onError(Throwable error) {
            all.completeExceptionally(error);
        }

        @Override
        public void onCompleted() {
            all.complete(received);
        }
    }
}
