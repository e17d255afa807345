package io.github.rpcresources.benchmarks.overload;

import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.SlotOptions;
import io.github.rpcresources.slots.SlotPool;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One acquire and release with nobody else about, under an adaptive limit. */
@State(Scope.Thread)
public class AcquireBenchmark {
    private final RpcResources resources = RpcResources.builder().build();
    private final SlotPool pool = resources.slots().pool("benchmark", SlotOptions::adaptiveLimit);
    private final Limiter<String> limiter = SimpleLimiter.newBuilder().build();

    @Benchmark
    public void ours() throws InterruptedException {
        pool.acquire(Priority.NORMAL).close();
    }

    @Benchmark
    public void netflix() {
        limiter.acquire("").orElseThrow().onSuccess();
    }

    @TearDown
    public void checkThatEverySlotCameBack() {
        Figures.check(resources.snapshot().slots().stream().allMatch(slots -> slots.inUse() == 0), "A slot was lost");
        resources.close();
    }
}
