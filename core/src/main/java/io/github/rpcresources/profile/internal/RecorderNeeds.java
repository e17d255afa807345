package io.github.rpcresources.profile.internal;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Checks that the Flight Recorder could open and write a file now. It ends the JVM where it finds that it cannot. */
final class RecorderNeeds {
    private static final long SPARE_BYTES = 8L << 20;
    private static final int SPARE_DESCRIPTORS = 8;

    private RecorderNeeds() {}

    static Path tempFolder() {
        return Path.of(System.getProperty("java.io.tmpdir"));
    }

    /** Where recordings on disk are kept. The recorder names a folder in it once there has been one. */
    static Path repositoryFolder() {
        String repository = System.getProperty("jdk.jfr.repository");
        return repository == null ? tempFolder() : Path.of(repository).resolveSibling("");
    }

    static void checkSpace(Path folder, long bytes) throws IOException {
        long free = folder.toFile().getUsableSpace();
        if (free < bytes + SPARE_BYTES) {
            throw new IOException(folder + " has " + (free >> 20) + " MB of disk space free, and needs "
                    + ((bytes + SPARE_BYTES) >> 20) + " MB");
        }
    }

    static void checkDescriptors() throws IOException {
        openAtOnce(SPARE_DESCRIPTORS);
    }

    static boolean hasDescriptors() {
        try {
            checkDescriptors();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private static void openAtOnce(int count) throws IOException {
        if (count > 0) {
            try (DirectoryStream<Path> unused = Files.newDirectoryStream(tempFolder())) {
                openAtOnce(count - 1);
            }
        }
    }
}
