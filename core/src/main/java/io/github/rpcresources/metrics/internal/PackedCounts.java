package io.github.rpcresources.metrics.internal;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Counts in little room, for the copies that each histogram keeps of the last minute. Each used bucket is
 * two numbers of seven bits a byte: how far it is from the bucket before, and its count.
 */
final class PackedCounts {
    static final PackedCounts NONE = new PackedCounts(new byte[0], 0, 0);

    private final byte[] bytes;
    private final long count;
    private final double sum;

    private PackedCounts(byte[] bytes, long count, double sum) {
        this.bytes = bytes;
        this.count = count;
        this.sum = sum;
    }

    static PackedCounts of(HistogramContents counts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        int previous = 0;
        for (int bucket : counts.usedBuckets()) {
            write(out, bucket - previous);
            write(out, counts.countAt(bucket));
            previous = bucket;
        }
        return new PackedCounts(out.toByteArray(), counts.count(), counts.sum());
    }

    long count() {
        return count;
    }

    /** Takes these counts away from later ones of the same histogram, and returns the sum that went with them. */
    double subtractFrom(long[] @Nullable [] rows) {
        int bucket = 0;
        for (ByteBuffer in = ByteBuffer.wrap(bytes); in.hasRemaining(); ) {
            bucket += (int) read(in);
            requireNonNull(rows[bucket >>> Buckets.ROW_BITS])[bucket & (Buckets.ROW_LENGTH - 1)] -= read(in);
        }
        return sum;
    }

    private static void write(ByteArrayOutputStream out, long value) {
        long rest = value;
        for (; rest > 0x7F; rest >>>= 7) {
            out.write((int) rest | 0x80);
        }
        out.write((int) rest);
    }

    private static long read(ByteBuffer in) {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = in.get();
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }
}
