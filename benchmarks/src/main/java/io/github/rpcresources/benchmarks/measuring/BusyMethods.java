package io.github.rpcresources.benchmarks.measuring;

import static java.util.Objects.requireNonNull;

import io.github.rpcresources.call.internal.MethodStats;
import io.github.rpcresources.cpu.internal.AccountStack;
import io.github.rpcresources.cpu.internal.CallAccount;
import io.github.rpcresources.internal.Engine;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** Methods that are billed as served ones are, with costs and waits spread over four orders of magnitude. */
final class BusyMethods {
    private final Engine engine;
    private final List<MethodStats> methods;

    BusyMethods(Engine engine, int count) {
        this.engine = engine;
        IntStream.range(0, count).forEach(i -> engine.methods().declare("a.Service/Method" + i, "unary"));
        this.methods = List.copyOf(engine.methods().stats().all());
    }

    void callAny() {
        MethodStats method = methods.get(ThreadLocalRandom.current().nextInt(methods.size()));
        CallAccount account = engine.ledger().newCall(requireNonNull(method.account()), null);
        AccountStack accountStack = engine.ledger().accountStack();
        method.countStart();
        int mark = accountStack.enter(account);
        method.waitNanos().record(spread());
        account.charge(spread(), 1);
        accountStack.exit(mark);
        account.end(true);
        method.countEnd();
    }

    long calls() {
        return methods.stream().mapToLong(MethodStats::calls).sum();
    }

    private static long spread() {
        return (long) Math.pow(10, ThreadLocalRandom.current().nextDouble(4, 8));
    }
}
