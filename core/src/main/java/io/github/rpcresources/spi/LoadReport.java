package io.github.rpcresources.spi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * The server's load at one moment, in the two forms of ORCA, which gRPC's and Envoy's balancers read.
 *
 * <p>A service may pass on the trailers or headers of a call that it made, and the report in those is not about this server. So
 * both forms have their fields in descending order of their numbers, which no generated code writes. That tells a report of this
 * library's from an app's own.
 */
public final class LoadReport {
    // The fields of xds.data.orca.v3.OrcaLoadReport.
    private static final int CPU_UTILIZATION = 1;
    private static final int RPS_FRACTIONAL = 6;
    private static final int EPS = 7;
    private static final int APPLICATION_UTILIZATION = 9;

    private static final int FIELD_BYTES = 1 + Double.BYTES;
    private static final String TEXT =
            "TEXT application_utilization=%.4f,eps=%.4f,rps_fractional=%.4f,cpu_utilization=%.4f";
    private static final Pattern OUR_TEXT = Pattern.compile(TEXT.replace("%.4f", "\\d+\\.\\d{4}"));

    private final byte[] bytes;
    private final String text;

    /** Encodes the figures, of which none may be negative. A utilisation of 1 is full. */
    public LoadReport(double utilization, double errorsPerSecond, double callsPerSecond, double cpuUtilization) {
        this.text = String.format(Locale.ROOT, TEXT, utilization, errorsPerSecond, callsPerSecond, cpuUtilization);
        ByteBuffer message = ByteBuffer.allocate(4 * FIELD_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        message.put(tagOfDouble(APPLICATION_UTILIZATION)).putDouble(utilization);
        if (errorsPerSecond > 0) { // Each byte costs every call some nanoseconds of Base64.
            message.put(tagOfDouble(EPS)).putDouble(errorsPerSecond);
        }
        message.put(tagOfDouble(RPS_FRACTIONAL)).putDouble(callsPerSecond);
        message.put(tagOfDouble(CPU_UTILIZATION)).putDouble(cpuUtilization);
        this.bytes = Arrays.copyOf(message.array(), message.position());
    }

    private static byte tagOfDouble(int field) {
        return (byte) ((field << 3) | 1);
    }

    /** Returns the protobuf message. All callers share the array, so none may change it. */
    public byte[] bytes() {
        return bytes;
    }

    /** Returns the value of Envoy's header. */
    public String text() {
        return text;
    }

    /** Returns whether this library has made that report, here or on another server. */
    public static boolean isOurs(byte[] report) {
        return report.length > FIELD_BYTES
                && report[0] == tagOfDouble(APPLICATION_UTILIZATION)
                && report[report.length - FIELD_BYTES] == tagOfDouble(CPU_UTILIZATION);
    }

    /** The same, for the text form. */
    public static boolean isOurs(String report) {
        return OUR_TEXT.matcher(report).matches();
    }
}
