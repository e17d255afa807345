package io.github.rpcresources.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DemandWindowTest {
    private long forwarded;
    private long bytesRead;
    private final DemandWindow window = new DemandWindow(count -> forwarded += count, () -> bytesRead);

    @Test
    void smallRequestsGoStraightThrough() {
        for (int i = 0; i < 10; i++) {
            window.request(1);
        }

        assertThat(forwarded).isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource({"10, 512", "4096, 64", "1048576, 2"})
    void allDemandIsForwardedButNoMoreAtOnceThanTheMessagesSizeAllows(int messageBytes, int largestWindow) {
        int wanted = 5000;
        long mostAhead = 0;
        window.request(wanted);

        for (int handled = 0; handled < wanted; handled++) {
            assertThat(forwarded).isGreaterThan(handled);
            mostAhead = Math.max(mostAhead, forwarded - handled);
            bytesRead += messageBytes;
            window.handled();
        }

        assertThat(forwarded).isEqualTo(wanted);
        assertThat(mostAhead).isEqualTo(largestWindow);
    }
}
