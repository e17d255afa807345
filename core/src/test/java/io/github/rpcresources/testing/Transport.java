package io.github.rpcresources.testing;

import io.grpc.ChannelCredentials;
import io.grpc.ManagedChannelBuilder;
import io.grpc.ServerBuilder;
import io.grpc.ServerCredentials;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;

/** The transports that tests run on, all within this machine. */
public enum Transport {
    NETTY,
    SHADED,
    IN_PROCESS;

    ServerBuilder<?> server(ServerCredentials credentials) {
        var loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        return switch (this) {
            case NETTY -> NettyServerBuilder.forAddress(loopback, credentials);
            case SHADED -> io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder.forAddress(loopback, credentials);
            case IN_PROCESS -> InProcessServerBuilder.forName(InProcessServerBuilder.generateName());
        };
    }

    ManagedChannelBuilder<?> channel(SocketAddress address, ChannelCredentials credentials) {
        return switch (this) {
            case NETTY -> NettyChannelBuilder.forAddress(address, credentials).overrideAuthority("localhost");
            case SHADED ->
                io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder.forAddress(address, credentials)
                        .overrideAuthority("localhost");
            case IN_PROCESS -> InProcessChannelBuilder.forAddress(address);
        };
    }
}
