package io.github.rpcresources.batching.internal;

/** Why a call or a message took grpc-java's own path. */
enum FallbackReason {
    FIRST_REQUEST("a client's first request always goes alone, since it is what finds the call's stream"),
    TRANSPORT("the transport is not Netty, or the channel has binary logging"),
    WRAPPED_SERVER_CALL(
            "an interceptor outside this one wraps the call in something other than a ForwardingServerCall"),
    MEMORY_LIMIT("batching.memory-limit was reached"),
    COMPRESSED("the call is compressed"),
    UNKNOWN_LENGTH("the marshaller does not tell a message's length"),
    LARGE("some messages are over half of max-bytes, or over the size limit");

    final String text;

    FallbackReason(String text) {
        this.text = text;
    }
}
