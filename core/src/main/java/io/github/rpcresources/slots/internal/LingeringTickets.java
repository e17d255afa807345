package io.github.rpcresources.slots.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.rpcresources.util.internal.Alarm;
import io.github.rpcresources.util.internal.AlarmTimer;
import io.github.rpcresources.util.internal.Clocks;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The tickets of cancelled calls whose handlers may still be at work, each until it ends or its time is up. */
final class LingeringTickets {
    private final Clocks clocks;
    private final Alarm alarm;

    /** In order of arrival, which is the order of expiry but for a change of settings. */
    @GuardedBy("this")
    private final Map<Ticket, Expiry> tickets = new LinkedHashMap<>();

    private record Expiry(long atNanos, Runnable action) {}

    LingeringTickets(Clocks clocks, AlarmTimer timer) {
        this.clocks = clocks;
        this.alarm = timer.newAlarm(this::expire);
    }

    /** The action must end the ticket, or see to it that it ends. It runs at once if the timer has been closed. */
    void add(Ticket ticket, Duration time, Runnable action) {
        synchronized (this) {
            if (alarm.ringWithin(time.toNanos())) {
                tickets.put(ticket, new Expiry(clocks.nanoTime() + time.toNanos(), action));
                return;
            }
        }
        action.run();
    }

    synchronized void remove(Ticket ticket) {
        tickets.remove(ticket);
    }

    private void expire() {
        for (Runnable action = takeDue(); action != null; action = takeDue()) {
            action.run();
        }
    }

    private synchronized @Nullable Runnable takeDue() {
        Iterator<Expiry> byAge = tickets.values().iterator();
        if (!byAge.hasNext()) {
            return null;
        }
        Expiry first = byAge.next();
        long leftNanos = first.atNanos - clocks.nanoTime();
        if (leftNanos > 0) {
            alarm.ringWithin(leftNanos);
            return null;
        }
        byAge.remove();
        return first.action;
    }
}
