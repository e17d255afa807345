package io.github.rpcresources.benchmarks.time;

import java.util.List;
import java.util.Locale;

/** What the app's handlers run on. */
enum Threads {
    PLATFORM,
    VIRTUAL;

    static List<Threads> available() {
        return Runtime.version().feature() < 21 ? List.of(PLATFORM) : List.of(values());
    }

    String title() {
        return name().toLowerCase(Locale.ROOT) + " threads";
    }
}
