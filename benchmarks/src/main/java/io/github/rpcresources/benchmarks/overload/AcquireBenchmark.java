package io.github.rpcresources.benchmarks.overload;

import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.slots.SlotOptions;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.spi.Admission;
import io.github.rpcresources.spi.Call;
import io.github.rpcresources.spi.Calls;
import io.github.rpcresources.spi.Operation;
import io.github.rpcresources.spi.Spi;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * The steps by which a call takes a slot and gives it back, with nobody else about, under an adaptive limit. CPU
 * accounting is off, since the rival does none.
 */
@State(Scope.Thread)
public class AcquireBenchmark {
    private final RpcResources resources = RpcResources.builder()
            .cpu(cpu -> cpu.enabled(false))
            .slots(SlotOptions::adaptiveLimit)
            .build();
    private final Calls calls = Spi.of(resources).calls();
    private final Operation method = calls.method(Route.NORMAL.path, "unary");
    private final Limiter<String> limiter = SimpleLimiter.newBuilder().build();

    @Benchmark
    public boolean ours() {
        Call call = calls.begin(method, null);
        call.bind(method);
        int mark = call.enter();
        Admission admission = call.admission(method, null, true);
        admission.ask();
        boolean admitted = admission.await(0).isEmpty();
        call.finish();
        call.exit(mark);
        return admitted;
    }

    @Benchmark
    public void netflix() {
        limiter.acquire("").orElseThrow().onSuccess();
    }

    @TearDown
    public void checkThatEveryCallTookASlotAndGaveItBack() {
        ResourcesSnapshot figures = resources.snapshot();
        SlotPoolSnapshot pool = figures.slots().get(0);
        Figures.check(
                pool.arrivals() == figures.methods().get(0).calls() && pool.waited() == 0 && pool.rejected() == 0,
                "A call did not get a slot at once");
        Figures.check(pool.inUse() == 0, "A slot was lost");
        resources.close();
    }
}
