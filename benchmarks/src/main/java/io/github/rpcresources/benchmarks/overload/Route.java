package io.github.rpcresources.benchmarks.overload;

import io.github.rpcresources.benchmarks.proto.JobsGrpc;

/** A way into the server. All from {@link #LOW} on have low priority. */
enum Route {
    CRITICAL(JobsGrpc.getCriticalMethod().getFullMethodName()),
    CRITICAL_HTTP("critical-job"),
    NORMAL(JobsGrpc.getNormalMethod().getFullMethodName()),
    LOW(JobsGrpc.getLowMethod().getFullMethodName()),
    ASYNC(JobsGrpc.getAsyncMethod().getFullMethodName()),
    STREAM(JobsGrpc.getStreamMethod().getFullMethodName()),
    HTTP("job");

    /** With no leading slash. */
    final String path;

    Route(String path) {
        this.path = path;
    }

    boolean isCritical() {
        return this == CRITICAL || this == CRITICAL_HTTP;
    }
}
