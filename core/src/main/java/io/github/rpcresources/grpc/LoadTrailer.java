package io.github.rpcresources.grpc;

import io.github.rpcresources.spi.LoadReport;
import io.grpc.Metadata;
import org.jspecify.annotations.Nullable;

/** Puts the server's load in a call's trailers, where a client's balancer looks for it. */
final class LoadTrailer {
    static final Metadata.Key<byte[]> KEY =
            Metadata.Key.of("endpoint-load-metrics-bin", Metadata.BINARY_BYTE_MARSHALLER);

    private LoadTrailer() {}

    /** Returns trailers that have the report, unless there is none or the app has set its own. The app may use its trailers again, so they are not changed. */
    static Metadata with(Metadata trailers, @Nullable LoadReport report) {
        if (report == null) {
            return trailers;
        }
        byte[] present = trailers.get(KEY);
        if (present != null && !LoadReport.isOurs(present)) {
            return trailers;
        }
        Metadata copy = new Metadata();
        copy.merge(trailers);
        if (present != null) {
            copy.discardAll(KEY);
        }
        copy.put(KEY, report.bytes());
        return copy;
    }
}
