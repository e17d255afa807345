package io.github.rpcresources.benchmarks.measuring;

import static io.github.rpcresources.benchmarks.harness.Calls.SERVICE;
import static io.github.rpcresources.benchmarks.harness.Calls.handler;
import static io.github.rpcresources.benchmarks.harness.Calls.method;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.call.internal.ActiveCall;
import io.github.rpcresources.call.internal.Plan;
import io.github.rpcresources.grpc.GrpcResources;
import io.github.rpcresources.spi.Calls;
import io.github.rpcresources.spi.Spi;
import io.grpc.ServerServiceDefinition;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * Methods that are billed as served ones are, with costs and waits spread over four orders of magnitude. Really using
 * that much CPU would take days, so this reaches past the SPI and writes the costs in.
 */
final class BusyMethods {
    private final Calls calls;
    private final List<Plan> methods;

    BusyMethods(RpcResources resources, int count) {
        var service = ServerServiceDefinition.builder(SERVICE);
        IntStream.range(0, count).forEach(i -> service.addMethod(method("Method" + i), handler(() -> {})));
        this.calls = Spi.of(resources).calls();
        this.methods = GrpcResources.of(resources).instrument(service.build()).getMethods().stream()
                .map(method -> (Plan) calls.method(method.getMethodDescriptor().getFullMethodName(), "unary"))
                .toList();
    }

    void callAny() {
        Plan method = methods.get(ThreadLocalRandom.current().nextInt(methods.size()));
        ActiveCall call = (ActiveCall) calls.begin(method, null);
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
