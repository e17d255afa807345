package io.github.rpcresources.compat.internal;

import java.util.List;
import java.util.stream.Stream;

/** grpc-java's Netty transport comes plain and shaded, and an app may have either or both. */
final class NettyShadings {
    private NettyShadings() {}

    /** Returns what each of the app's has in front of its classes' names. */
    static List<String> present() {
        return Stream.of("", "io.grpc.netty.shaded.")
                .filter(shading -> Compatibility.isPresent(shading + "io.grpc.netty.NettyServerBuilder"))
                .toList();
    }
}
