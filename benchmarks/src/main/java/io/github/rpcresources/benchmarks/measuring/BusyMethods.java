package io.github.rpcresources.benchmarks.measuring;

import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.call.internal.DefaultCalls;
import io.github.rpcresources.call.internal.Plan;
import io.github.rpcresources.internal.Engine;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** Methods that are billed as served ones are, with costs and waits spread over four orders of magnitude. */
final class BusyMethods {
    private final DefaultCalls calls;
    private final List<Plan> methods;

    BusyMethods(Engine engine, int count) {
        this.calls = engine.calls();
        IntStream.range(0, count).forEach(i -> engine.methods().declare("a.Service/Method" + i, "unary"));
        this.methods = engine.methods().stats().all().stream()
                .map(method -> calls.method(method.name(), "unary"))
                .toList();
    }

    void callAny() {
        Plan method = methods.get(ThreadLocalRandom.current().nextInt(methods.size()));
        ActiveCall call = calls.begin();
        call.bind(method);
        int mark = call.enter();
        method.stats().waitNanos().record(spread());
        call.charge(spread(), 1);
        call.exit(mark);
        call.finish();
    }

    long calls() {
        return methods.stream().mapToLong(method -> method.stats().calls()).sum();
    }

    private static long spread() {
        return (long) Math.pow(10, ThreadLocalRandom.current().nextDouble(4, 8));
    }
}
