package io.github.rpcresources.batching.internal;

import io.grpc.MethodDescriptor.Marshaller;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicBoolean;

/** What a batching client call sends in place of a request. grpc-java opens it once for each attempt. */
interface Parcel {
    Marshaller<Parcel> MARSHALLER = new Marshaller<>() {
        @Override
        public InputStream stream(Parcel parcel) {
            return parcel.open();
        }

        @Override
        public Parcel parse(InputStream stream) {
            throw new UnsupportedOperationException("A client does not parse requests");
        }
    };

    InputStream open();

    /** Returns a parcel whose first opening uses a stream that has been marshalled already. */
    static Parcel opened(InputStream first, Parcel again) {
        AtomicBoolean used = new AtomicBoolean();
        return () -> used.getAndSet(true) ? again.open() : first;
    }
}
