package io.github.rpcresources.grpc;

import io.grpc.Metadata;

/**
 * The trailer that tells a client when to retry. It holds for one hop: a service that passes a failure on has run its
 * handler, and grpc-java retries a call that has a pushback whatever its status.
 *
 * <p>So a second trailer repeats each value that we send. It survives any copy or merge of the trailers, and tells our
 * pushback from one that the app or a stock server has set, which is not ours to remove.
 */
final class Pushback {
    static final long NEVER = -1;

    private static final Metadata.Key<String> MILLIS =
            Metadata.Key.of("grpc-retry-pushback-ms", Metadata.ASCII_STRING_MARSHALLER);
    private static final Metadata.Key<String> FOR_ONE_HOP =
            Metadata.Key.of("one-hop-pushback-ms", Metadata.ASCII_STRING_MARSHALLER);

    private Pushback() {}

    static void add(Metadata trailers, long millis) {
        trailers.put(MILLIS, Long.toString(millis));
        trailers.put(FOR_ONE_HOP, Long.toString(millis));
    }

    /** Returns the trailers without what another server has added. The app may still use them, so they are not changed. */
    static Metadata withoutUpstream(Metadata trailers) {
        Iterable<String> upstream = trailers.getAll(FOR_ONE_HOP);
        if (upstream == null) {
            return trailers;
        }
        Metadata copy = new Metadata();
        copy.merge(trailers);
        copy.discardAll(FOR_ONE_HOP);
        upstream.forEach(millis -> copy.remove(MILLIS, millis));
        return copy;
    }
}
