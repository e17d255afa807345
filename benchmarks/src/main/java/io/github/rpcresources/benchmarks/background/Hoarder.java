package io.github.rpcresources.benchmarks.background;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Child;
import java.lang.ref.Reference;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * A process with a 256 MB heap. It runs 50 tasks that hold 40 MB each, on eight threads, and answers how many finished.
 */
public final class Hoarder {
    private static final int MB = 1 << 20;

    private Hoarder() {}

    public static void main(String[] arguments) {
        Child.answer(words -> {
            ExecutorService pool = words.get(0).equals("plain")
                    ? Executors.newFixedThreadPool(8)
                    : RpcResources.builder()
                            .executor(executor -> executor.threads(8)
                                    .group(
                                            "hoard",
                                            group ->
                                                    group.memoryLimit(160L * MB).taskMemory(40L * MB)))
                            .build()
                            .executor()
                            .group("hoard");
            int finished = 0;
            for (Future<Integer> task : pool.invokeAll(Collections.<Callable<Integer>>nCopies(50, Hoarder::hold))) {
                finished += task.get();
            }
            return finished;
        });
    }

    private static int hold() throws InterruptedException {
        byte[] held = null;
        try {
            held = new byte[40 * MB];
            Thread.sleep(50);
            return 1;
        } catch (OutOfMemoryError e) {
            return 0;
        } finally {
            Reference.reachabilityFence(held);
        }
    }
}
