package io.github.rpcresources.compat.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** gRPC's message framing: a flag byte, a four-byte length, then the body. */
public final class Frames {
    public static final int PREFIX_BYTES = 5;

    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

    private Frames() {}

    /** Returns whether the frame at this offset is uncompressed, with no reserved bit set. */
    public static boolean isPlain(byte[] frames, int offset) {
        return frames[offset] == 0;
    }

    public static int bodyLength(byte[] frames, int offset) {
        return (int) INT.get(frames, offset + 1);
    }

    public static int count(byte[] frames, int length) {
        int count = 0;
        for (int at = 0; at < length; at += PREFIX_BYTES + bodyLength(frames, at)) {
            count++;
        }
        return count;
    }

    public static void writePrefix(byte[] frames, int offset, int bodyLength) {
        frames[offset] = 0;
        INT.set(frames, offset + 1, bodyLength);
    }
}
