package io.github.rpcresources.advice.internal;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.slots.internal.PoolSettings;
import io.github.rpcresources.spi.Facts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Names the servers' executors behind which a limit cannot protect important calls. */
public final class ExecutorSetupRules {
    private static final String SUBJECT = "the gRPC server's executor";

    private ExecutorSetupRules() {}

    public static List<Advice> advise(Facts facts, Wired.Executors executors) {
        PoolSettings slots = PoolSettings.of(facts.settings());
        List<Advice> findings = new ArrayList<>();
        if (slots.limited() && executors.anyDirect()) {
            findings.add(new Advice(
                    SUBJECT,
                    "The gRPC server has a direct executor, so handlers run on its event loops. Calls that arrive while one"
                            + " computes or blocks wait unseen, whatever their priority.",
                    "Give the server an executor, unless every handler hands its work on at once.",
                    Map.of()));
        }
        if (slots.limited() && executors.leastRoom() < slots.queueCapacity()) {
            findings.add(new Advice(
                    SUBJECT,
                    "The gRPC server's executor holds only " + executors.leastRoom() + " tasks, running or queued. In a"
                            + " flood it rejects calls before they reach admission, whatever their priority.",
                    "Give it an unbounded queue. The limit keeps that short.",
                    Map.of()));
        }
        return findings;
    }
}
