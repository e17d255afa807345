package io.github.rpcresources.benchmarks.overload;

import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import io.github.rpcresources.RpcResources;
import io.github.rpcresources.benchmarks.harness.Figures;
import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.call.internal.CallAdmission;
import io.github.rpcresources.call.internal.MethodPlan;
import io.github.rpcresources.call.internal.SlotUse;
import io.github.rpcresources.internal.Engine;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.SlotOptions;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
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
    private final Engine engine = Engine.of(resources);
    private final DefaultSlotPool pool = engine.pools().server();
    private final MethodPlan plan = engine.methods().plan(Route.NORMAL.path, "unary");
    private final CallAdmission.Waiter waiter = new NeverWaits();
    private final Limiter<String> limiter = SimpleLimiter.newBuilder().build();

    @Benchmark
    public boolean ours() {
        ActiveCall call = new ActiveCall(engine.ledger(), pool, plan, SlotUse.WHOLE_CALL, null);
        int mark = call.enter();
        boolean admitted = !call.shedEarly() && call.askForSlot(0, waiter) == null;
        call.close();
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
        Figures.check(
                pool.figures().arrivals() == plan.stats().calls()
                        && pool.figures().waited() == 0
                        && pool.figures().rejected() == 0,
                "A call did not get a slot at once");
        Figures.check(pool.inUse() == 0, "A slot was lost");
        resources.close();
    }

    private static final class NeverWaits implements CallAdmission.Waiter {
        @Override
        public void granted() {}

        @Override
        public void refused(RefusalReason reason) {}

        @Override
        public void decidedAtOnce() {}
    }
}
