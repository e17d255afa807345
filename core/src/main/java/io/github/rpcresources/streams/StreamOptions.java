package io.github.rpcresources.streams;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;

/** Settings for streams whose reader is slower than their sender, served and outgoing alike. Not for implementing. */
public interface StreamOptions {
    /**
     * Has a sender that is ahead of its reader wait inside {@code onNext}, and ends streams that stall or pass the memory limit. It
     * is off by default, and unsent bytes are then only counted.
     */
    @CanIgnoreReturnValue
    StreamOptions backpressure(boolean enabled);

    /** Sets how much all streams together may have unsent: at least 1 MB, and by default a quarter of the direct memory. */
    @CanIgnoreReturnValue
    StreamOptions memoryLimitBytes(long bytes);

    /** Sets how long a stream may have bytes unsent and send none of them. The default is a minute, and zero means for ever. */
    @CanIgnoreReturnValue
    StreamOptions stallTimeout(Duration timeout);
}
