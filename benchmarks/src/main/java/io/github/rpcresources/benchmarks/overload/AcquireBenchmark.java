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
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.slots.RefusalReason;
import io.github.rpcresources.slots.SlotOptions;
import io.github.rpcresources.slots.SlotPoolSnapshot;
import io.github.rpcresources.slots.internal.DefaultSlotPool;
import io.github.rpcresources.slots.internal.Ticket;
import io.github.rpcresources.slots.internal.Workload;
import io.github.rpcresources.spi.Spi;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Taking a slot and giving it back under an adaptive limit, with nobody waiting: alone, and as a part of all the steps
 * that a unary call goes through. CPU accounting is off, since the rival does none. Threads share one limiter.
 */
@State(Scope.Benchmark)
public class AcquireBenchmark {
    private final RpcResources resources = RpcResources.builder()
            .cpu(cpu -> cpu.enabled(false))
            .slots(SlotOptions::adaptiveLimit)
            .build();
    private final DefaultCalls calls = (DefaultCalls) Spi.of(resources).calls();
    private final Plan plan = calls.method(Route.NORMAL.path, "unary");
    private final DefaultSlotPool pool = calls.pool();
    private final Workload workload = pool.workload(Route.NORMAL.path, null);
    private final CallLife.WaitListener waiter = new NeverWaits();
    private final Limiter<String> limiter = SimpleLimiter.newBuilder().build();

    @Benchmark
    public Ticket.Outcome slot() {
        Ticket ticket = new Claim(workload);
        Ticket.Outcome outcome = pool.arrive(ticket);
        ticket.finish(-1);
        return outcome;
    }

    @Benchmark
    public boolean call() {
        ActiveCall call = calls.beginRpc(plan.name());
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
        SlotPoolSnapshot slots = figures.slots().get(0);
        long wholeCalls =
                figures.methods().stream().mapToLong(method -> method.calls()).sum();
        Figures.check(pool.settings().adaptive() && pool.mayWait(workload), "No adaptive limit was in force");
        Figures.check(
                (wholeCalls == 0 || slots.arrivals() == wholeCalls) && slots.waited() == 0 && slots.rejected() == 0,
                "A call did not get a slot at once");
        Figures.check(slots.inUse() == 0, "A slot was lost");
        resources.close();
    }

    private static final class Claim extends Ticket {
        Claim(Workload workload) {
            super(workload, Priority.NORMAL, 0, NO_DEADLINE);
        }

        @Override
        protected void onGranted() {}

        @Override
        protected void onRefused(RefusalReason reason) {}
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
