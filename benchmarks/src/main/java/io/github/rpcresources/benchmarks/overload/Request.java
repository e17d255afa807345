package io.github.rpcresources.benchmarks.overload;

import io.github.rpcresources.benchmarks.proto.Job;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A unary call, a message on an open stream, or an HTTP request. Only the first has a caller. */
record Request(
        Route route, Job job, Duration deadline, @Nullable String caller) {
    static final String CALLER_HEADER = "x-caller";

    private static final Duration USUAL_DEADLINE = Duration.ofMillis(250);

    static Request of(Route route, Job job) {
        return new Request(route, job, USUAL_DEADLINE, null);
    }

    static Job cpu(double millis) {
        return Job.newBuilder().setCpuMicros((int) (millis * 1e3)).build();
    }

    static Job waiting(double millis) {
        return Job.newBuilder().setWaitMicros((int) (millis * 1e3)).build();
    }

    static Job query(double millis) {
        return Job.newBuilder().setQueryMicros((int) (millis * 1e3)).build();
    }

    Request within(Duration other) {
        return new Request(route, job, other, caller);
    }

    Request from(String name) {
        return new Request(route, job, deadline, name);
    }
}
