package io.github.rpcresources.batching.internal;

import io.grpc.Drainable;
import io.grpc.KnownLength;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A request of known length that reports, once written, where it was drained to: null if it was read instead. */
final class StreamProbeInputStream extends FilterInputStream implements Drainable, KnownLength {
    private final Consumer<@Nullable OutputStream> report;
    private @Nullable OutputStream target;
    private boolean reported;

    StreamProbeInputStream(InputStream body, Consumer<@Nullable OutputStream> report) {
        super(body);
        this.report = report;
    }

    @Override
    public int drainTo(OutputStream out) throws IOException {
        int written = in instanceof Drainable drainable ? drainable.drainTo(out) : (int) in.transferTo(out);
        target = out;
        return written;
    }

    @Override
    public void close() throws IOException {
        if (!reported) {
            reported = true;
            report.accept(target);
        }
        super.close();
    }
}
