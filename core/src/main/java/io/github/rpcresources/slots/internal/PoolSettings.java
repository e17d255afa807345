package io.github.rpcresources.slots.internal;

import static io.github.rpcresources.spi.settings.ValueType.COUNT;
import static io.github.rpcresources.spi.settings.ValueType.NAMES;
import static io.github.rpcresources.spi.settings.ValueType.SIZE;
import static io.github.rpcresources.spi.settings.ValueType.SWITCH;
import static io.github.rpcresources.spi.settings.ValueType.TEXT;
import static io.github.rpcresources.spi.settings.ValueType.TIME;

import io.github.rpcresources.policy.internal.HeaderNames;
import io.github.rpcresources.slots.SlotOptions;
import io.github.rpcresources.spi.settings.Key;
import io.github.rpcresources.spi.settings.Section;
import io.github.rpcresources.spi.settings.Settings;
import io.github.rpcresources.spi.settings.ValueType;
import io.github.rpcresources.spi.settings.Values;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One pool's settings, and the queue's time scales, which all follow from the max wait. The keys that have no field here
 * are for the gRPC adapter.
 *
 * @param fixedLimit the number of slots, or null if the limit is adaptive or there is none
 */
public record PoolSettings(
        @Nullable Integer fixedLimit,
        boolean adaptive,
        int queueCapacity,
        long queueBytes,
        Duration maxWait,
        boolean enforce,
        boolean paceStreams,
        boolean fairShare,
        Duration abandonAfter) {
    private static final String ADAPTIVE = "adaptive";
    private static final String UNLIMITED = "unlimited";

    /** One of those two words, or a number in plain digits. */
    private static final ValueType<String> SLOT_COUNT = ValueType.of(
            String.class, "a whole number from 1, such as 16, or adaptive, or unlimited", PoolSettings::slotCountIn);

    public static final Section SECTION = Section.of("slots");

    public static final Key<String> LIMIT = SECTION.key("limit", SLOT_COUNT)
            .byDefault(UNLIMITED)
            .live()
            .means("Calls that may run at once: a number, `adaptive` or `unlimited`");

    static final Key<Integer> QUEUE_CAPACITY = SECTION.key("queue-capacity", COUNT)
            .byDefault("1000")
            .atLeast("0", "1000")
            .live()
            .means("Calls that may wait. With 0, a call that finds no free slot is refused");

    static final Key<Long> QUEUE_BYTES = SECTION.key("queue-bytes", SIZE)
            .byDefault("64MB")
            .atLeast("0", "64MB")
            .live()
            .means("Total size of the requests that waiting calls may hold");

    public static final Key<Duration> MAX_WAIT = SECTION.key("max-wait", TIME)
            .byDefault("1s")
            .between("1ms", "24h", "500ms (for no waiting, set the queue capacity to 0)")
            .live()
            .means("Longest wait for a slot");

    public static final Key<Boolean> FAIR_SHARE = SECTION.key("fair-share", SWITCH)
            .byDefault("false")
            .live()
            .means("Within a priority, callers get [equal cost](callers.md), and the heaviest is refused first");

    public static final Key<Boolean> ENFORCE = SECTION.key("enforce", SWITCH)
            .byDefault("true")
            .live()
            .means(
                    "With `false`, calls that would wait, be refused or be stopped are only counted, under callers' caps too");

    public static final Key<String> PRIORITY_HEADER = SECTION.key("priority-header", TEXT)
            .checkedBy(HeaderNames::textHeader)
            .means("Header in which RPCs may choose their priority");

    public static final Key<String> PROPAGATE_PRIORITY = SECTION.key("propagate-priority", TEXT)
            .checkedBy(HeaderNames::headerToSend)
            .means("Header in which outgoing gRPC calls [carry the current priority](chains.md)");

    public static final Key<String> PROPAGATE_CALLER = SECTION.key("propagate-caller", TEXT)
            .checkedBy(HeaderNames::headerToSend)
            .means("Header in which outgoing gRPC calls [carry the current caller](chains.md#the-caller)");

    public static final Key<List<String>> PROPAGATE_EXCEPT = SECTION.key("propagate-except", NAMES)
            .byDefault("")
            .checkedBy(PoolSettings::channelNames)
            .means("Names of the channels whose calls carry no priority and no caller");

    public static final Key<Boolean> RETRY_PUSHBACK =
            SECTION.key("retry-pushback", SWITCH).byDefault("false").means("Refusals tell the client when to retry");

    public static final Key<Boolean> PACE_STREAMS = SECTION.key("pace-streams", SWITCH)
            .byDefault("false")
            .live()
            .means("Each message on an open stream [waits for a free slot](slots.md#streams)");

    public static final Key<Duration> ABANDON_AFTER = SECTION.key("abandon-after", TIME)
            .byDefault("10s")
            .between("1ms", "24h", "10s")
            .live()
            .means("Longest time that a cancelled `until-closed` call keeps its slot, or an HTTP request that"
                    + " [only waits](http.md#how-long-a-request-holds-its-slot)");

    /** Throws {@link InvalidSettingException} if the priority and the caller would be sent in one header. */
    public static void checkHeadersDiffer(Values values) {
        String header = values.given(PROPAGATE_CALLER);
        if (header != null && header.equals(values.given(PROPAGATE_PRIORITY))) {
            throw values.invalid(
                    PROPAGATE_CALLER, "That header carries the priority. Give the caller its own, such as x-tenant");
        }
    }

    /** Returns the settings of the server's pool. */
    public static PoolSettings of(Settings settings) {
        return of(settings.general());
    }

    private static PoolSettings of(Values values) {
        String limit = values.get(LIMIT);
        return new PoolSettings(
                isWord(limit) ? null : Integer.valueOf(limit),
                limit.equals(ADAPTIVE),
                values.get(QUEUE_CAPACITY),
                values.get(QUEUE_BYTES),
                values.get(MAX_WAIT),
                values.get(ENFORCE),
                values.get(PACE_STREAMS),
                values.get(FAIR_SHARE),
                values.get(ABANDON_AFTER));
    }

    /** Begins the settings of a pool that stands alone, as an app's own does. */
    public static Builder builder() {
        return new Builder(new Values.Builder());
    }

    public boolean limited() {
        return adaptive || fixedLimit != null;
    }

    String mode() {
        if (adaptive) {
            return ADAPTIVE;
        }
        return fixedLimit != null ? "fixed" : UNLIMITED;
    }

    long maxWaitNanos() {
        return maxWait.toNanos();
    }

    /** Returns the wait that is acceptable for good: CoDel's target. */
    long targetWaitNanos() {
        return maxWaitNanos() / 50;
    }

    /** Returns the span over which a queue's growth is judged: CoDel's interval. */
    long overloadIntervalNanos() {
        return maxWaitNanos() / 10;
    }

    /** Returns the wait after which a waiter gets turns ahead of more important ones. */
    long overdueNanos() {
        return maxWaitNanos() / 4;
    }

    @Override
    public String toString() {
        return "limit " + (fixedLimit != null ? fixedLimit.toString() : mode()) + ", queue capacity " + queueCapacity
                + ", queue bytes " + queueBytes + ", max wait " + maxWait.toMillis() + "ms, enforce " + enforce;
    }

    private static List<String> channelNames(List<String> names) {
        for (String name : names) {
            if (name.contains(" ")) {
                throw new IllegalArgumentException("'" + name + "' is no channel's name. Put commas between names");
            }
        }
        return names;
    }

    private static String slotCountIn(String text) {
        String lowerCase = text.toLowerCase(Locale.ROOT);
        return isWord(lowerCase) ? lowerCase : fixed(Integer.parseInt(text));
    }

    private static boolean isWord(String limit) {
        return limit.equals(ADAPTIVE) || limit.equals(UNLIMITED);
    }

    private static String fixed(int slots) {
        if (slots < 1) {
            throw new IllegalArgumentException("limit must be at least 1, such as 16, but was " + slots);
        }
        return String.valueOf(slots);
    }

    /** The Java options of a pool. */
    public static final class Builder implements SlotOptions {
        private final Values.Builder values;

        public Builder(Values.Builder values) {
            this.values = values;
        }

        public PoolSettings build() {
            return of(values.build());
        }

        @Override
        public Builder limit(int limit) {
            return set(LIMIT, fixed(limit));
        }

        @Override
        public Builder adaptiveLimit() {
            return set(LIMIT, ADAPTIVE);
        }

        @Override
        public Builder unlimited() {
            return set(LIMIT, UNLIMITED);
        }

        @Override
        public Builder queueCapacity(int value) {
            return set(QUEUE_CAPACITY, value);
        }

        @Override
        public Builder queueBytes(long value) {
            return set(QUEUE_BYTES, value);
        }

        @Override
        public Builder maxWait(Duration value) {
            return set(MAX_WAIT, value);
        }

        @Override
        public Builder enforce(boolean value) {
            return set(ENFORCE, value);
        }

        @Override
        public Builder paceStreams(boolean value) {
            return set(PACE_STREAMS, value);
        }

        @Override
        public Builder fairShare(boolean value) {
            return set(FAIR_SHARE, value);
        }

        @Override
        public Builder abandonAfter(Duration value) {
            return set(ABANDON_AFTER, value);
        }

        private <T> Builder set(Key<T> key, T value) {
            values.set(key, value);
            return this;
        }
    }
}
