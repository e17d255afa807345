package io.github.rpcresources.benchmarks.unary;

/** What a server has done and used since it started, or between two moments, and its form on the way between processes. */
record Usage(long nanos, long calls, long cpuNanos, long allocatedBytes) {
    static Usage parse(String line) {
        String[] words = line.split(" ", -1);
        return new Usage(
                Long.parseLong(words[0]), Long.parseLong(words[1]), Long.parseLong(words[2]), Long.parseLong(words[3]));
    }

    String print() {
        return nanos + " " + calls + " " + cpuNanos + " " + allocatedBytes;
    }

    Usage since(Usage earlier) {
        return new Usage(
                nanos - earlier.nanos,
                calls - earlier.calls,
                cpuNanos - earlier.cpuNanos,
                allocatedBytes - earlier.allocatedBytes);
    }

    double callsPerSecond() {
        return calls * 1e9 / nanos;
    }

    double cpuMicrosPerCall() {
        return cpuNanos / 1e3 / calls;
    }

    double bytesPerCall() {
        return (double) allocatedBytes / calls;
    }
}
