package io.github.rpcresources.profile.internal;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import jdk.jfr.Category;
import jdk.jfr.Enabled;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import jdk.jfr.StackTrace;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;

/**
 * A flight recording of stack samples, timed by {@code System.nanoTime}.
 *
 * <p>The recorder has a clock of its own, so {@link #markTime} records both. A sample's time comes from the marks on either
 * side of it, and one that has none is outside the profile.
 *
 * <p>The recorder ends the JVM if it cannot open or write a file of a recording that is kept on disk. So this one is kept in
 * memory, and written once, to space that was taken beforehand. Beside another recording the JVM gives its samples to no
 * recording in memory. This one is then on disk too, and the space is given up for its last write.
 */
final class StackRecording implements AutoCloseable {
    private static final String SAMPLE = "jdk.ExecutionSample";
    private static final String MARK = "io.github.rpcresources.TimeMark";
    private static final Duration PERIOD = Duration.ofMillis(10);

    /** The app's own recordings write to the same files, so samples are not all that these hold. */
    private static final long MAX_FILE_BYTES = 64L << 20;

    /** The JVM takes at most 500 samples a second, so this holds them even if each has 200 frames of its own. */
    private static final long BYTES_PER_SECOND = 1L << 20;

    private static final long BASE_BYTES = 4L << 20;
    private static final Duration CLOSE_RETRY = Duration.ofMillis(250);

    /** A mark that took longer was interrupted between its two clocks. */
    private static final long MAX_MARK_NANOS = 2_000;

    private static final int MAX_MARK_TRIES = 100;

    /** One thread's stack at one moment. */
    record Sample(RecordedThread thread, long nanos, RecordedStackTrace stack) {}

    @Name(MARK)
    @Category("rpc-resources")
    @Enabled(false)
    @StackTrace(false)
    static final class TimeMark extends Event {
        long recording;
        long nanos;
    }

    private final Recording recording;
    private final RecordingSpace space;

    private StackRecording(Recording recording, RecordingSpace space) {
        this.recording = recording;
        this.space = space;
    }

    static StackRecording start(Duration duration) throws IOException {
        long bytes = BASE_BYTES + BYTES_PER_SECOND * duration.toSeconds();
        RecorderNeeds.checkDescriptors();
        RecorderNeeds.checkSpace(RecorderNeeds.tempFolder(), bytes);
        var recording = new Recording();
        try {
            return new StackRecording(recording, new RecordingSpace()).begin(bytes);
        } catch (IOException | RuntimeException e) {
            recording.close();
            throw e;
        }
    }

    private StackRecording begin(long bytes) throws IOException {
        try {
            recording.setName("rpc-resources");
            recording.enable(SAMPLE).withPeriod(PERIOD);
            recording.enable(TimeMark.class).withoutStackTrace();
            if (othersAreRunning()) {
                recording.setMaxSize(MAX_FILE_BYTES);
            } else {
                recording.setToDisk(false);
                recording.setDestination(space.path());
            }
            space.reserve(bytes);
            check();
            recording.start();
            return this;
        } catch (IOException | RuntimeException e) {
            space.close();
            throw e;
        }
    }

    private boolean othersAreRunning() {
        return FlightRecorder.getFlightRecorder().getRecordings().stream()
                .anyMatch(other -> other.getId() != recording.getId() && other.getState() == RecordingState.RUNNING);
    }

    /** The recorder stops it by itself when the JVM begins to exit. */
    boolean isRunning() {
        return recording.getState() == RecordingState.RUNNING;
    }

    /** Throws if it is not safe to go on, or of no use. */
    void check() throws IOException {
        RecorderNeeds.checkDescriptors();
        RecorderNeeds.checkSpace(RecorderNeeds.tempFolder(), 0);
        space.checkWritable();
        if (recording.isToDisk()) {
            RecorderNeeds.checkSpace(RecorderNeeds.repositoryFolder(), 0);
        } else if (othersAreRunning()) {
            throw new IOException("Another flight recording began, and took the samples. Try again");
        }
    }

    /** Returns the time. */
    long markTime() {
        var mark = new TimeMark();
        mark.recording = recording.getId();
        for (int tries = 0; tries < MAX_MARK_TRIES; tries++) {
            mark.nanos = System.nanoTime();
            mark.begin();
            if (System.nanoTime() - mark.nanos < MAX_MARK_NANOS) {
                break;
            }
        }
        mark.commit();
        return mark.nanos;
    }

    /** Ends the recording, gives the samples that lie between its first and last marks, and returns the time between those. */
    Duration read(Consumer<Sample> out) throws IOException {
        check();
        if (recording.isToDisk()) {
            space.release();
            whileRunning(recording::stop);
            RecorderNeeds.checkSpace(RecorderNeeds.tempFolder(), recording.getSize());
            recording.dump(space.path());
        } else {
            whileRunning(recording::stop);
            space.trimToRecording();
        }
        NavigableMap<Long, Long> nanosByTicks = new TreeMap<>();
        forEach(space.path(), MARK, mark -> {
            if (mark.getLong("recording") == recording.getId()) {
                nanosByTicks.put(ticksOf(mark), mark.getLong("nanos"));
            }
        });
        forEach(space.path(), SAMPLE, event -> timed(event, nanosByTicks).ifPresent(out));
        return nanosByTicks.isEmpty()
                ? Duration.ZERO
                : Duration.ofNanos(nanosByTicks.lastEntry().getValue()
                        - nanosByTicks.firstEntry().getValue());
    }

    private interface Step {
        void run() throws IOException;
    }

    private void whileRunning(Step step) throws IOException {
        try {
            step.run();
        } catch (IllegalStateException e) {
            if (isRunning()) {
                throw e;
            }
        }
    }

    private static Optional<Sample> timed(RecordedEvent event, NavigableMap<Long, Long> nanosByTicks) {
        long ticks = ticksOf(event);
        Map.Entry<Long, Long> before = nanosByTicks.floorEntry(ticks);
        Map.Entry<Long, Long> after = nanosByTicks.higherEntry(ticks);
        RecordedThread thread = event.getThread("sampledThread");
        if (before == null || after == null || thread == null || event.getStackTrace() == null) {
            return Optional.empty();
        }
        double part = (double) (ticks - before.getKey()) / (double) (after.getKey() - before.getKey());
        long nanos = before.getValue() + (long) (part * (double) (after.getValue() - before.getValue()));
        return Optional.of(new Sample(thread, nanos, event.getStackTrace()));
    }

    /** Not the event's {@code Instant}, which each of a recording's chunks sets by the wall clock anew. */
    private static long ticksOf(RecordedEvent event) {
        return event.getLong("startTime");
    }

    private static void forEach(Path file, String type, Consumer<RecordedEvent> action) throws IOException {
        try (var events = new RecordingFile(file)) {
            while (events.hasMoreEvents()) {
                RecordedEvent event = events.readEvent();
                if (event.getEventType().getName().equals(type)) {
                    action.accept(event);
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (space) {
            whileRunning(() -> recording.setDestination(null));
        } finally {
            if (isSafeToStop()) {
                recording.close();
            } else {
                recording.setSettings(Map.of());
                var closer = new Thread(this::closeWhenSafe, "rpc-resources-profile-closer");
                closer.setDaemon(true);
                closer.start();
            }
        }
    }

    /** Stopping beside another recording makes the recorder open a new file for that one. */
    private boolean isSafeToStop() {
        return !isRunning() || !othersAreRunning() || RecorderNeeds.hasDescriptors();
    }

    private void closeWhenSafe() {
        while (!isSafeToStop()) {
            LockSupport.parkNanos(CLOSE_RETRY.toNanos());
        }
        recording.close();
    }
}
