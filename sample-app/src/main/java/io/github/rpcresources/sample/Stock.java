package io.github.rpcresources.sample;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** What is in the warehouse. It has a fault on purpose, which the guide "Find why a call is slow" tracks down. */
@Component
class Stock {
    private static final int UNITS_OF_EACH = 100;
    private static final long WAREHOUSE_MILLIS = 900;

    private final Map<Integer, Integer> reserved = new HashMap<>();

    /** Returns whether there was one of each. */
    synchronized boolean reserve(List<Integer> productIds) {
        if (productIds.stream().anyMatch(id -> reserved.getOrDefault(id, 0) >= UNITS_OF_EACH)) {
            return false;
        }
        productIds.forEach(id -> reserved.merge(id, 1, Integer::sum));
        return true;
    }

    @Scheduled(fixedDelay = 100)
    synchronized void recount() throws InterruptedException {
        Thread.sleep(WAREHOUSE_MILLIS); // Stands in for the warehouse's API.
        reserved.clear();
    }
}
