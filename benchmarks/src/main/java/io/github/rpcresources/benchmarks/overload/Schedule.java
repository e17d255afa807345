package io.github.rpcresources.benchmarks.overload;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Function;

/** Which request is due when. It is drawn beforehand, so every contender can get the same. Times are in seconds. */
final class Schedule {
    private final List<Arrival> arrivals = new ArrayList<>();
    private final Random random = new Random();

    record Arrival(long dueNanos, Request request) {
        long expiryNanos() {
            return dueNanos + request.deadline().toNanos();
        }
    }

    @CanIgnoreReturnValue
    Schedule poisson(double perSecond, double from, double to, Request request) {
        return poisson(perSecond, from, to, unused -> request);
    }

    @CanIgnoreReturnValue
    Schedule poisson(double perSecond, double from, double to, Function<Random, Request> requests) {
        for (double at = from + random.nextExponential() / perSecond;
                at < to;
                at += random.nextExponential() / perSecond) {
            burst(1, at, requests.apply(random));
        }
        return this;
    }

    @CanIgnoreReturnValue
    Schedule burst(int size, double at, Request request) {
        arrivals.addAll(Collections.nCopies(size, new Arrival((long) (at * 1e9), request)));
        return this;
    }

    List<Arrival> inOrder() {
        return arrivals.stream()
                .sorted(Comparator.comparingLong(Arrival::dueNanos))
                .toList();
    }
}
