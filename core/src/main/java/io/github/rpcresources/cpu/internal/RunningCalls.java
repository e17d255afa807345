package io.github.rpcresources.cpu.internal;

import io.github.rpcresources.cpu.CpuSnapshot;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The open calls that have used enough CPU to be worth listing. Cheap calls never come here. */
final class RunningCalls {
    private static final int MAX_TRACKED = 10_000;
    private static final int MAX_SHOWN = 10;

    private final Set<CallAccount> calls = ConcurrentHashMap.newKeySet();

    void add(CallAccount call) {
        if (calls.size() < MAX_TRACKED) {
            calls.add(call);
        }
    }

    void remove(CallAccount call) {
        calls.remove(call);
    }

    List<CpuSnapshot.RunningCall> costliest(long nowNanos) {
        return calls.stream()
                .map(call -> call.snapshot(nowNanos))
                .sorted(Comparator.comparingDouble(CpuSnapshot.RunningCall::cpuSeconds)
                        .reversed())
                .limit(MAX_SHOWN)
                .toList();
    }
}
