package io.github.rpcresources.autoconfigure.internal;

import io.github.rpcresources.spi.Wiring;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;

/** What the adapters have really hooked into. A stack's classes, or even its beans, do not show that. */
public final class WiredTransports {
    private final Set<String> grpcStacks = new ConcurrentSkipListSet<>();
    private final Wiring wiring;
    private volatile boolean billsHttp;
    private volatile boolean admitsHttp;

    public WiredTransports(Wiring wiring) {
        this.wiring = wiring;
    }

    public void noteGrpcStack(String name) {
        grpcStacks.add(name);
    }

    public void noteHttpAccounting() {
        billsHttp = true;
    }

    public void noteHttpAdmission() {
        admitsHttp = true;
    }

    /** Returns whether a gRPC server is wired, by an adapter or by the app itself. */
    public boolean servesGrpc() {
        return wiring.hasServer() || !grpcStacks.isEmpty();
    }

    public List<String> grpcStacks() {
        return List.copyOf(grpcStacks);
    }

    public boolean billsHttp() {
        return billsHttp;
    }

    public boolean admitsHttp() {
        return admitsHttp;
    }
}
