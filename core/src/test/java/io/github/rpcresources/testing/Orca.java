package io.github.rpcresources.testing;

import io.grpc.Metadata;
import java.io.IOException;
import java.io.UncheckedIOException;

import com.google.protobuf.UnknownFieldSet;

/** A load report, as protobuf's own parser reads it. */
public record Orca(double cpu, double rate, double errors, double utilization) {
    public static final Metadata.Key<byte[]> TRAILER =
            Metadata.Key.of("endpoint-load-metrics-bin", Metadata.BINARY_BYTE_MARSHALLER);

    public static Orca parse(byte[] bytes) {
        try {
            UnknownFieldSet fields = UnknownFieldSet.parseFrom(bytes);
            return new Orca(number(fields, 1), number(fields, 6), number(fields, 7), number(fields, 9));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static double number(UnknownFieldSet fields, int field) {
        return Double.longBitsToDouble(fields.getField(field).getFixed64List().get(0));
    }

    /** Returns what gRPC's weighted round robin makes of it. */
    public double weight() {
        return rate / (utilization + errors / rate);
    }
}
