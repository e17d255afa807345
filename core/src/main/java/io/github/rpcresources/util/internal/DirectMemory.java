package io.github.rpcresources.util.internal;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.stream.LongStream;

/** The memory outside the heap, in which Netty keeps what it has yet to send. */
public final class DirectMemory {
    private DirectMemory() {}

    /** Returns how much of it Netty may take. Unless Netty or the JVM has been told otherwise, that is as much as the heap. */
    public static long maxBytes() {
        return LongStream.of(
                        Long.getLong("io.netty.maxDirectMemory", 0),
                        Long.getLong("io.grpc.netty.shaded.io.netty.maxDirectMemory", 0),
                        jvmsLimitBytes())
                .filter(bytes -> bytes > 0)
                .findFirst()
                .orElse(Runtime.getRuntime().maxMemory());
    }

    private static long jvmsLimitBytes() {
        try {
            return Long.parseLong(ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                    .getVMOption("MaxDirectMemorySize")
                    .getValue());
        } catch (RuntimeException | LinkageError notHotSpot) {
            return 0;
        }
    }
}
