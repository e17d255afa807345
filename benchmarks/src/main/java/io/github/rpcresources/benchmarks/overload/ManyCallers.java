package io.github.rpcresources.benchmarks.overload;

import io.github.rpcresources.benchmarks.proto.Job;
import java.io.IOException;

/** What fair shares cost in goodput, where calls are short and the callers many. */
final class ManyCallers {
    static final String TITLE = "1,000 callers at 3x, 2 ms of CPU";
    static final Job JOB = Request.cpu(2);

    private static final int CALLERS = 1000;
    private static final double CALM_LOAD = 0.6;
    private static final double FLOOD_LOAD = 3;

    private ManyCallers() {}

    /** Ours runs with and without shares in the same JVM, so each flood has a new app. */
    static void compare(Field field, double capacity, int rounds) throws IOException {
        Traffic traffic = new Traffic(
                seconds -> schedule(CALM_LOAD * capacity, seconds),
                seconds -> schedule(FLOOD_LOAD * capacity, seconds));
        Results shared = new Results(TITLE);
        Results unshared = new Results(TITLE);
        for (int round = 0; round < rounds; round++) {
            Schedule flood = traffic.flood().apply(Traffic.SECONDS);
            for (int turn = round; turn < round + 3; turn++) {
                Server server = field.get(turn % 3 == 0 ? Contender.NETFLIX : Contender.OURS);
                boolean withShares = turn % 3 != 2;
                server.restart(withShares ? Setup.MANY_CALLERS : Setup.MANY_CALLERS_WITHOUT_SHARES);
                server.run(traffic.calm().apply(Traffic.CALM_SECONDS));
                (withShares ? shared : unshared).add(server.contender, server.measure(flood));
            }
        }
        field.get(Contender.STOCK).restart(Setup.MANY_CALLERS);
        shared.add(Contender.STOCK, traffic.runOnStock(field));
        FairnessSuite.checkOverloaded(shared);
        FairnessSuite.checkOverloaded(unshared);

        Results.Line with = shared.median("Goodput/s", Outcomes::goodput);
        Results.Line without = unshared.median("With fair shares off", Outcomes::goodput);
        with.print();
        without.print();
        with.dividedBy(without, "On / off").printAtLeast(0.95);
    }

    private static Schedule schedule(double perSecond, double seconds) {
        return new Schedule()
                .poisson(
                        perSecond,
                        0,
                        seconds,
                        random -> FairnessSuite.call(JOB).from("caller-" + random.nextInt(CALLERS)));
    }
}
