package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.spi.Calls;
import io.github.rpcresources.spi.LoadReport;
import org.jspecify.annotations.Nullable;

/** The header in which Envoy reads a server's load from an HTTP response. */
final class LoadHeader {
    static final String NAME = "endpoint-load-metrics";

    private LoadHeader() {}

    /** Returns what to set the header to, or null if the app has set a report of its own. */
    static @Nullable String inPlaceOf(@Nullable String present, Calls calls) {
        LoadReport report = calls.loadReport();
        return report != null && (present == null || LoadReport.isOurs(present)) ? report.text() : null;
    }
}
