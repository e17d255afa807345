package io.github.rpcresources.call.internal;

import io.github.rpcresources.cpu.internal.OperationAccount;
import io.github.rpcresources.metrics.internal.BucketLayout;
import io.github.rpcresources.metrics.internal.Meters;

/** Declares the meters of methods, routes and jobs. Spring's own timers have their durations and failures, so these do not. */
final class OperationMeters {
    private static final String MISSING = "could not be measured in full, as on virtual threads";

    private OperationMeters() {}

    /** There may be hundreds of methods, so each new meter here must earn its place. */
    static void declareForMethod(OperationStats row, Meters all) {
        OperationAccount account = row.account();
        Meters meters = all.ofMethod(row.name());
        meters.count("method.calls", "Calls started, refused ones included", row::calls);
        meters.gauge("method.active", "Calls that have not ended", () -> (double) row.inFlight());
        meters.count("method.rejected", "Calls that got no slot, or were over their caller's cap", row::rejected);
        meters.count("method.stopped", "Calls ended by a budget or an operator", row::stopped);
        meters.count("method.messages", "Messages sent and received", row::messages);
        if (account != null) {
            meters.seconds("method.cpu", "CPU time charged to the method", account::cpuNanos);
            meters.seconds(
                    "method.cpu.estimated",
                    "The part of the method's CPU time that was sampled, as on virtual threads",
                    account::estimatedCpuNanos);
            meters.seconds(
                    "method.transport",
                    "Estimate of the method's share of the event loops' CPU time",
                    row.traffic()::estimatedNanos);
            meters.seconds(
                    "method.cpu.abandoned",
                    "The part of the method's CPU time that was used after a cancel, a deadline or a stop",
                    account::abandonedNanos);
            meters.bytes("method.allocated", "Heap allocated by the method", account::allocatedBytes);
            meters.count(
                    "method.allocation.unmeasured",
                    "Calls whose allocation " + MISSING,
                    account::unmeasuredAllocationCalls);
            meters.count(
                    "method.unmeasured",
                    "Calls with work that could be neither measured nor estimated",
                    account::unmeasuredCalls);
        }
    }

    /** These are apart from the method's other meters, since they wait for its first call. */
    static void declareMethodHistograms(OperationStats row, Meters all) {
        OperationAccount account = row.account();
        Meters meters = all.ofMethod(row.name());
        meters.histogram(
                "method.wait",
                "Time that each call waited for a thread and a slot",
                BucketLayout.METHOD_WAIT,
                row.waitNanos());
        if (account != null) {
            meters.histogram("method.call.cpu", "CPU time of each call", BucketLayout.CPU, account.cpuNanosPerCall());
        }
    }

    /** There may be hundreds of routes too. */
    static void declareForRoute(OperationStats row, Meters all) {
        OperationAccount account = row.account();
        Meters meters = all.ofRoute(row.name());
        meters.count("route.calls", "Requests, refused ones included", row::calls);
        meters.gauge("route.active", "Requests that have not ended", () -> (double) row.inFlight());
        meters.count("route.rejected", "Requests that got no slot, or were over their caller's cap", row::rejected);
        if (account != null) {
            meters.seconds("route.cpu", "CPU time charged to the route", account::cpuNanos);
            meters.bytes("route.allocated", "Heap allocated by the route", account::allocatedBytes);
            meters.count(
                    "route.allocation.unmeasured",
                    "Requests whose allocation " + MISSING,
                    account::unmeasuredAllocationCalls);
            meters.histogram("route.call.cpu", "CPU time of each request", BucketLayout.CPU, account.cpuNanosPerCall());
        }
    }

    static void declareForJob(OperationStats row, Meters all) {
        OperationAccount account = row.account();
        if (account != null) {
            Meters meters = all.tagged("name", row.name());
            meters.seconds("job.cpu", "CPU time charged to a scheduled method or a listener", account::cpuNanos);
            meters.bytes("job.allocated", "Heap allocated by the job", account::allocatedBytes);
            meters.count(
                    "job.allocation.unmeasured",
                    "Runs whose allocation " + MISSING,
                    account::unmeasuredAllocationCalls);
        }
    }
}
