package io.github.rpcresources.util.internal;

/** Makes alarms, and rings them. */
public interface AlarmTimer {
    /** Makes an alarm that lasts as long as the timer. If its action throws, it rings again soon. */
    Alarm newAlarm(Runnable action);
}
