package io.github.rpcresources.profile.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class RecordingSpaceTest {
    @Test
    void itTakesItsSpaceAtOnceIsCutToTheRecordingAndLeavesNoFile() throws IOException {
        Path path;
        try (var space = new RecordingSpace()) {
            path = space.path();
            space.reserve(100_000);
            assertThat(Files.size(path)).isGreaterThanOrEqualTo(100_000);

            try (var file = new RandomAccessFile(path.toFile(), "rw")) {
                file.writeBytes("FLR\0");
                file.writeInt(2);
                file.writeLong(1234);
            }
            space.trimToRecording();
            assertThat(path).hasSize(1234);
        }
        assertThat(path).doesNotExist();
    }

    @Test
    void aRecordingThatWasNeverWrittenIsAnError() throws IOException {
        try (var space = new RecordingSpace()) {
            space.reserve(1);

            assertThatThrownBy(space::trimToRecording).hasMessageContaining("did not write the recording");
        }
    }
}
