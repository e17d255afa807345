package io.github.rpcresources.benchmarks.harness;

import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannelBuilder;
import io.grpc.ServerBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** Netty servers and channels with default settings, on loopback only. */
public final class Local {

    private Local() {}

    public static ServerBuilder<?> server() {
        return NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    public static ManagedChannelBuilder<?> channel(int port) {
        return NettyChannelBuilder.forAddress(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), port), InsecureChannelCredentials.create());
    }

    /** The same, with a flow-control window that never grows. */
    public static ManagedChannelBuilder<?> channel(int port, int windowBytes) {
        return ((NettyChannelBuilder) channel(port)).flowControlWindow(windowBytes);
    }
}
