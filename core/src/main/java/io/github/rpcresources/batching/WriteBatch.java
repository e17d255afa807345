package io.github.rpcresources.batching;

import io.github.rpcresources.batching.internal.WriteBatchScope;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Holds this thread's sends, on any call, until the block ends, a batch is full or the call closes.
 *
 * <pre>{@code
 * try (WriteBatch batch = WriteBatch.open()) {
 *     rows.forEach(responses::onNext);
 * }
 * }</pre>
 *
 * <p>Batches nest, and the outermost one sends. Do not wait for a reply inside one: the request may not have left.
 * Where batching is off or unsupported, sends go out as usual.
 */
public final class WriteBatch implements AutoCloseable {
    private final WriteBatchScope hold;
    private final AtomicBoolean closed = new AtomicBoolean();

    private WriteBatch(WriteBatchScope hold) {
        this.hold = hold;
    }

    /** Starts holding this thread's sends. */
    public static WriteBatch open() {
        return new WriteBatch(WriteBatchScope.enter());
    }

    /** Sends what was held, unless an outer batch is still open. Closing twice does nothing. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            hold.exit();
        }
    }
}
