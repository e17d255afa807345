package io.github.rpcresources.profile.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import jdk.jfr.Category;
import jdk.jfr.Enabled;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;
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
 */
final class StackRecording implements AutoCloseable {
    private static final String SAMPLE = "jdk.ExecutionSample";
    private static final String MARK = "io.github.rpcresources.TimeMark";
    private static final Duration PERIOD = Duration.ofMillis(10);

    /** The app's own recordings write to the same files, so samples are not all that these hold. */
    private static final long MAX_FILE_BYTES = 64L << 20;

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

    private final Recording recording = new Recording();

    private StackRecording() {}

    static StackRecording start() {
        var started = new StackRecording();
        try {
            started.recording.setName("rpc-resources");
            started.recording.setMaxSize(MAX_FILE_BYTES);
            started.recording.enable(SAMPLE).withPeriod(PERIOD);
            started.recording.enable(TimeMark.class).withoutStackTrace();
            started.recording.start();
            return started;
        } catch (RuntimeException e) {
            started.close();
            throw e;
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

    /** Ends the recording, and gives the samples that lie between its first and last marks. */
    void read(Consumer<Sample> out) throws IOException {
        recording.stop();
        Path file = Files.createTempFile("rpc-resources-", ".jfr");
        try {
            recording.dump(file);
            NavigableMap<Long, Long> nanosByTicks = new TreeMap<>();
            forEach(file, MARK, mark -> {
                if (mark.getLong("recording") == recording.getId()) {
                    nanosByTicks.put(ticksOf(mark), mark.getLong("nanos"));
                }
            });
            forEach(file, SAMPLE, event -> timed(event, nanosByTicks).ifPresent(out));
        } finally {
            Files.deleteIfExists(file);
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
    public void close() {
        recording.close();
    }
}
