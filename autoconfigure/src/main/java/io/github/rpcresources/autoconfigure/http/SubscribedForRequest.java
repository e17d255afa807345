package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.spi.Call;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoOperator;

/** Has the thread carry a request for as long as subscribing takes, which is until the chain first has to wait. */
final class SubscribedForRequest extends MonoOperator<Void, Void> {
    private final Call call;
    private final Runnable afterwards;

    SubscribedForRequest(Mono<Void> source, Call call, Runnable afterwards) {
        super(source);
        this.call = call;
        this.afterwards = afterwards;
    }

    @Override
    public void subscribe(CoreSubscriber<? super Void> subscriber) {
        int mark = call.enter();
        try {
            source.subscribe(subscriber);
            afterwards.run();
        } finally {
            call.exit(mark);
        }
    }
}
