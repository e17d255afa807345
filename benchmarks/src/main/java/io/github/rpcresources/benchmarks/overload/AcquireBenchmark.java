package io.github.rpcresources.benchmarks.overload;

import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import io.github.rpcresources.ResourcesSnapshot;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.call.internal.CallLife;
import io.github.rpcresources.call.internal.DefaultCalls;
import io.github.rpcresources.call.internal.Plan;
import io.github.rpcresources.call.internal.SlotUse;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.SlotOptions;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.spi.Spi;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * The steps by which a unary call takes a slot and gives it back, with nobody else about, under an adaptive limit. CPU
 * accounting is off, since the rival does none.
 */
@State(Scope.Thread)
public class AcquireBenchmark {
    private final RpcResources resources = RpcResources.builder()
            .cpu(cpu -> cpu.enabled(false))
            .slots(SlotOptions::adaptiveLimit)
            .build();
    private final DefaultCalls calls = (DefaultCalls) Spi.of(resources).calls();
    private final Plan plan = calls.method(Route.NORMAL.path, "unary");
    private final CallLife.WaitListener waiter = new NeverWaits();
    private final Limiter<String> limiter = SimpleLimiter.newBuilder().build();

    @Benchmark
    public boolean ours() {
        ActiveCall call = calls.begin();
        call.serve(plan, SlotUse.WHOLE_CALL, null, reason -> {});
        CallLife life = call.life();
        int mark = call.enter();
        boolean admitted = !life.shedEarly() && life.ask(0, Long.MAX_VALUE, waiter) == null;
        life.close();
        call.exit(mark);
        call.finish();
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

    private static final class NeverWaits implements CallLife.WaitListener {
        @Override
        public void granted() {}

        @Override
        public void refused(RefusalReason reason) {}

        @Override
        public void decidedAtOnce() {}
    }
}
