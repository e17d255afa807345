package io.github.rpcresources.slots.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.cpu.internal.CallerAccount;
import io.github.rpcresources.policy.Priority;
import io.github.rpcresources.testing.TestCallers;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Also covers how a {@link Share} keeps its lanes in order as it is charged. */
class FairLineTest {
    private static final double CREDIT_NANOS = 2e8;

    private record Place(Ticket ticket, long number) implements FairLine.Element {}

    @Property(seed = "13", tries = 20)
    void afterAnyChangesItsFiguresAndItsOrderAreThoseOfItsElements(@ForAll long seed) {
        var random = new Random(seed);
        var table = new ShareTable();
        List<CallerAccount> callers = TestCallers.established("a", "b", "c", "d");
        var line = new FairLine<Place>();
        List<Place> places = new ArrayList<>();

        for (int number = 0; number < 200; number++) {
            Share share = table.shareOf(callers.get(random.nextInt(callers.size())));
            int choice = places.isEmpty() ? 0 : random.nextInt(7);
            if (choice < 2) {
                var ticket = new TestTicket(
                        TestPool.withLimit(1).workload, Priority.NORMAL, random.nextInt(100), Ticket.NO_DEADLINE);
                ticket.setShare(share);
                var place = new Place(ticket, number);
                line.add(place);
                places.add(place);
            } else if (choice < 4) {
                line.remove(places.remove(random.nextInt(places.size())));
            } else if (choice < 6) {
                share.begin(0, CREDIT_NANOS);
                share.end(0, random.nextDouble() * CREDIT_NANOS, CREDIT_NANOS);
            } else {
                table.fade(0.9);
            }
            check(line, places);
        }
    }

    private static void check(FairLine<Place> line, List<Place> places) {
        assertThat(line.size()).isEqualTo(places.size());
        assertThat(line.bytes())
                .isEqualTo(places.stream()
                        .mapToLong(place -> place.ticket.heldBytes())
                        .sum());
        if (places.isEmpty()) {
            return;
        }
        double[] usages = places.stream()
                .mapToDouble(place -> place.ticket.share().usage())
                .sorted()
                .toArray();
        FairLine.Lane<Place> lightest = line.lightest();
        List<Place> capped = places.stream()
                .filter(place -> place.ticket.share().equals(lightest.share()))
                .toList();

        assertThat(line.oldest()).isEqualTo(places.get(0));
        assertThat(lightest.share().usage()).isEqualTo(usages[0]);
        assertThat(line.heaviest().share().usage()).isEqualTo(usages[usages.length - 1]);
        assertThat(lightest.oldest()).isEqualTo(capped.get(0));
        assertThat(lightest.newest()).isEqualTo(capped.get(capped.size() - 1));
    }
}
