package io.github.rpcresources.benchmarks.soak;

import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.logging.Handler;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Takes over this process's log, to count and show Netty's leak reports among the expected noise of failing calls. */
final class LeakWatch extends Handler {
    private final LongAdder reports = new LongAdder();

    LeakWatch() {
        LogManager.getLogManager().reset();
        Logger.getLogger("").addHandler(this);
    }

    /** Returns the flags for a process with a small heap, and paranoid leak detection in either Netty. */
    static List<String> flags(int heapMegabytes) {
        return List.of(
                "-Xms" + heapMegabytes + "m",
                "-Xmx" + heapMegabytes + "m",
                "-XX:MaxDirectMemorySize=128m",
                "-XX:+ExitOnOutOfMemoryError",
                "-Dio.netty.leakDetection.level=paranoid",
                "-Dio.netty.leakDetection.targetRecords=0",
                "-Dio.grpc.netty.shaded.io.netty.leakDetection.level=paranoid",
                "-Dio.grpc.netty.shaded.io.netty.leakDetection.targetRecords=0");
    }

    long reports() {
        return reports.sum();
    }

    @Override
    public void publish(LogRecord entry) {
        if (String.valueOf(entry.getMessage()).startsWith("LEAK")) {
            reports.increment();
            System.err.println(entry.getMessage());
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
