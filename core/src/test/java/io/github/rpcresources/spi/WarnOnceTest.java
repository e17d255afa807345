package io.github.rpcresources.spi;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.CapturedWarnings;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class WarnOnceTest {
    private final Logger logger = Logger.getLogger(WarnOnceTest.class.getName());
    private final WarnOnce warning = new WarnOnce(WarnOnceTest.class);

    @Test
    void onlyTheFirstWarningThatCanBeWrittenIs() {
        try (var warnings = new CapturedWarnings(logger.getName())) {
            logger.setFilter(entry -> {
                throw new OutOfMemoryError("planted");
            });
            warning.warn("First", null);
            logger.setFilter(null);

            warning.warn("Second", null);
            warning.warn("Third", null);

            assertThat(warnings.messages()).containsExactly("Second. This is logged once.");
        }
    }
}
