package io.github.rpcresources.benchmarks.measuring;

import com.google.protobuf.Empty;
import io.github.rpcresources.benchmarks.harness.Calls;
import io.github.rpcresources.benchmarks.harness.Cpu;
import io.grpc.MethodDescriptor;

/** A way of doing work in {@link MixedApp}. Each computes in a frame of its own, by which its samples are known. */
enum Kind {
    BLOCKING("benchmarks.Work/Blocking", 1_000, 6) {
        @Override
        void compute(long rounds) {
            Cpu.compute(rounds);
        }
    },
    REACTOR("benchmarks.Work/Reactor", 5_000, 3) {
        @Override
        void compute(long rounds) {
            Cpu.compute(rounds);
        }
    },
    COROUTINE("benchmarks.Work/Coroutine", 5_000, 2) {
        @Override
        void compute(long rounds) {
            Cpu.compute(rounds);
        }
    },
    FUTURE("benchmarks.Work/Future", 5_000, 2) {
        @Override
        void compute(long rounds) {
            Cpu.compute(rounds);
        }
    },
    OUTGOING("benchmarks.Work/Outgoing", 10_000, 1) {
        @Override
        void compute(long rounds) {
            Cpu.compute(rounds);
        }
    },
    ROUTE("GET /plain/{id}", 20_000, 1) {
        @Override
        void compute(long rounds) {
            Cpu.compute(rounds);
        }
    },
    ASYNC_ROUTE("GET /async/{id}", 20_000, 1) {
        @Override
        void compute(long rounds) {
            Cpu.compute(rounds);
        }
    },
    TASK("chores", 5_000, 0) {
        @Override
        void compute(long rounds) {
            Cpu.compute(rounds);
        }
    },
    OWN_POOL("cache-N", 5_000, 0) {
        @Override
        void compute(long rounds) {
            Cpu.compute(rounds);
        }
    };

    /** Does no work, so that only the cost of a call is left. */
    static final MethodDescriptor<Empty, Empty> EMPTY = Calls.method("Empty");

    final String owner;
    final int micros;
    /** How often it is called in one cycle of the load. The app starts the kinds that are never called. */
    final int callsPerCycle;

    Kind(String owner, int micros, int callsPerCycle) {
        this.owner = owner;
        this.micros = micros;
        this.callsPerCycle = callsPerCycle;
    }

    abstract void compute(long rounds);

    boolean isIn(String frame) {
        return frame.startsWith(getClass().getName() + ".compute");
    }

    MethodDescriptor<Empty, Empty> method() {
        return Calls.method(owner.substring(owner.indexOf('/') + 1));
    }
}
