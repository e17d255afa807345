package io.github.rpcresources.util.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.util.concurrent.TimeUnit.DAYS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.CapturedWarnings;
import java.util.List;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimerThreadTest {
    private final List<String> rung = new CopyOnWriteArrayList<>();
    private final AtomicLong fakeNanos = new AtomicLong(Long.MAX_VALUE - 10_000);
    private final TimerThread timer =
            new TimerThread(this::newThread, this::nanoTime, new Recovery(getClass(), "It failed"));
    private boolean outOfThreads;
    private volatile boolean timeIsFake;

    private Thread newThread(Runnable task) {
        if (outOfThreads) {
            throw new OutOfMemoryError("unable to create native thread");
        }
        Thread thread = new Thread(task);
        thread.setUncaughtExceptionHandler((where, thrown) -> rung.add(thrown.getMessage()));
        return thread;
    }

    private long nanoTime() {
        return timeIsFake ? fakeNanos.get() : System.nanoTime();
    }

    @AfterEach
    void closingEndsTheThread() {
        Thread thread = timer.close().orElseThrow();

        eventually(() -> !thread.isAlive());
        assertThat(timer.newAlarm(() -> {}).ringWithin(0)).isFalse();
    }

    @Test
    void theEarliestSettingCounts() {
        Alarm alarm = timer.newAlarm(() -> rung.add("rang"));
        alarm.ringWithin(DAYS.toNanos(1));
        alarm.ringWithin(1_000_000);
        alarm.ringWithin(DAYS.toNanos(1));

        eventually(() -> assertThat(rung).containsExactly("rang"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void tasksRunOnceInTheOrderOfTheirTimesUnlessCancelled(int seed) {
        timeIsFake = true;
        Random random = new Random(seed);
        SortedMap<Long, String> expected = new TreeMap<>();
        timer.schedule(Long.MAX_VALUE, () -> rung.add("never"));

        for (int i = 0; i < 200; i++) {
            String name = "task " + i;
            long delayNanos = 1 + random.nextInt(20) * 1000L;
            Future<?> task = timer.schedule(delayNanos, () -> rung.add(name));
            if (random.nextInt(4) == 0) {
                task.cancel(false);
            } else {
                expected.put(delayNanos * 1000 + i, name);
            }
        }
        fakeNanos.addAndGet(DAYS.toNanos(1));

        eventually(() -> assertThat(rung).containsExactlyElementsOf(expected.values()));
    }

    @Test
    void aTaskThatThrowsIsReportedOnceAndTheNextStillRuns() {
        timer.schedule(0, () -> {
            throw new StackOverflowError("reported");
        });
        timer.schedule(-1, () -> rung.add("next"));

        eventually(() -> assertThat(rung).containsExactly("reported", "next"));
    }

    @Test
    void anAlarmIsKeptWhileNoThreadCanStart() {
        outOfThreads = true;
        timer.newAlarm(() -> rung.add("first")).ringWithin(0);
        outOfThreads = false;
        timer.newAlarm(() -> rung.add("second")).ringWithin(0);

        eventually(() -> assertThat(rung).containsExactly("first", "second"));
    }

    @Test
    void anActionThatKeepsThrowingRingsAgainAndHoldsUpNoOtherThoughLoggingThrowsToo() {
        Logger logger = Logger.getLogger(getClass().getName());
        AtomicInteger logged = new AtomicInteger();
        logger.setFilter(entry -> {
            if (logged.incrementAndGet() == 1) {
                throw new OutOfMemoryError("injected into logging");
            }
            return true;
        });
        try (CapturedWarnings warnings = new CapturedWarnings(logger.getName())) {
            timer.newAlarm(() -> {
                        rung.add("failing");
                        throw new OutOfMemoryError("injected");
                    })
                    .ringWithin(0);
            timer.newAlarm(() -> rung.add("sound")).ringWithin(1_000_000);

            eventually(() -> assertThat(rung).contains("sound").hasSizeGreaterThan(4));
            assertThat(warnings.messages()).containsExactly("It failed. This is logged once.");
        } finally {
            logger.setFilter(null);
        }
    }
}
