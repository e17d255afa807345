package io.github.rpcresources.util.internal;

import static io.github.rpcresources.testing.Eventually.eventually;
import static java.util.concurrent.TimeUnit.DAYS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.testing.CapturedWarnings;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TimerThreadTest {
    private final List<String> rung = new CopyOnWriteArrayList<>();
    private final TimerThread timer =
            new TimerThread(this::newThread, System::nanoTime, new Recovery(getClass(), "It failed"));
    private boolean outOfThreads;

    private Thread newThread(Runnable task) {
        if (outOfThreads) {
            throw new OutOfMemoryError("unable to create native thread");
        }
        return new Thread(task);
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
