package io.github.rpcresources.profile.internal;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A temporary file that takes its disk space before a recording is written to it. The JVM writes over a file from its
 * start, so that write succeeds even on a disk that has filled since.
 */
final class RecordingSpace implements AutoCloseable {
    private static final int BLOCK_BYTES = 64 << 10;

    /** A recording begins with four letters and a version, and then gives its size. */
    private static final int SIZE_OFFSET = 8;

    private final Path path;
    private final RandomAccessFile file;

    RecordingSpace() throws IOException {
        path = Files.createTempFile(RecorderNeeds.tempFolder(), "rpc-resources-", ".jfr");
        try {
            file = new RandomAccessFile(path.toFile(), "rw");
        } catch (IOException e) {
            Files.delete(path);
            throw e;
        }
    }

    Path path() {
        return path;
    }

    /** Writes zeros, since setting a file's length takes no space. */
    void reserve(long bytes) throws IOException {
        byte[] zeros = new byte[BLOCK_BYTES];
        for (long written = 0; written < bytes; written += zeros.length) {
            file.write(zeros);
        }
    }

    /** Finds what free space does not show, such as a limit on file size or a disk that has become read-only. */
    void checkWritable() throws IOException {
        file.seek(Math.max(0, file.length() - 1));
        file.write(0);
    }

    void release() throws IOException {
        file.setLength(0);
    }

    /** Cuts off the zeros behind the recording that the JVM has written. */
    void trimToRecording() throws IOException {
        file.seek(SIZE_OFFSET);
        long size = file.readLong();
        if (size == 0) {
            throw new IOException("The JVM did not write the recording to " + path);
        }
        file.setLength(size);
    }

    @Override
    public void close() throws IOException {
        try {
            file.close();
        } finally {
            Files.deleteIfExists(path);
        }
    }
}
