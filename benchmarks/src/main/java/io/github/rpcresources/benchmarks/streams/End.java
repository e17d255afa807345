package io.github.rpcresources.benchmarks.streams;

import io.github.rpcresources.benchmarks.harness.Child;
import io.github.rpcresources.benchmarks.harness.Figures;
import java.io.IOException;

/** The parent's view of a server's or a client's process, and of the messages that it should have counted. */
final class End {
    final Child process;
    private final Setup setup;
    private long sent;
    private long received;
    private Counts audited = Counts.NONE;

    End(Class<?> main, Setup setup) throws IOException {
        this.process = setup.launch(main);
        this.setup = setup;
    }

    void expect(long moreSent, long moreReceived) {
        sent += moreSent;
        received += moreReceived;
    }

    /** Checks that the app's meters have every message, and returns what was counted since the last audit. */
    Counts audit() throws IOException, InterruptedException {
        Counts counts = Counts.parse(process.ask("counts"));
        // A server may count its last message just after the client has it.
        for (int tries = 0; tries < 20 && !agrees(counts); tries++) {
            Thread.sleep(50);
            counts = Counts.parse(process.ask("counts"));
        }
        Figures.check(agrees(counts), setup + " sent " + sent + " and received " + received + ", but has " + counts);
        Counts recent = counts.minus(audited);
        audited = counts;
        return recent;
    }

    private boolean agrees(Counts counts) {
        return !setup.hasActuator() || (counts.sent() == sent && counts.received() == received);
    }
}
