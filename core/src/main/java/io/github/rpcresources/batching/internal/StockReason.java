package io.github.rpcresources.batching.internal;

/** Why a call or a message took grpc-java's own path. */
enum StockReason {
    TRANSPORT("the transport is not Netty"),
    WRAPPED_SERVER_CALL("another interceptor was added to the server builder after this one, and wraps the call"),
    WRAPPED_CHANNEL("another interceptor sits between this one and the channel"),
    NOT_STARTED("some requests were sent before the call had a stream"),
    COMPRESSED("the call is compressed"),
    UNKNOWN_LENGTH("the marshaller does not tell a message's length"),
    LARGE("some messages are over half of max-bytes, or over the size limit");

    final String text;

    StockReason(String text) {
        this.text = text;
    }
}
