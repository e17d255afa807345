package io.github.rpcresources.testing;

import com.google.protobuf.UnknownFieldSet;
import io.grpc.Metadata;
import java.io.IOException;
import java.io.UncheckedIOException;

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
        return fields.getField(field).getFixed64List().stream()
                .mapToDouble(Double::longBitsToDouble)
                .sum();
    }

    /** Returns what gRPC's weighted round robin makes of it. */
    public double weight() {
        return rate / (utilization + errors / rate);
    }
}
