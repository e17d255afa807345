package io.github.rpcresources.autoconfigure.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;

/** Notes each HikariCP bean as it is made, before anything wraps it. It starts no pool, and makes no lazy bean. */
final class HikariPools implements BeanPostProcessor, PriorityOrdered {
    private final List<HikariDataSource> pools = new CopyOnWriteArrayList<>();

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof HikariDataSource pool) {
            pools.removeIf(HikariDataSource::isClosed);
            pools.add(pool);
        }
        return bean;
    }

    /** Returns the names of the pools that threads are waiting for. */
    List<String> exhausted() {
        return pools.stream()
                .filter(pool -> {
                    HikariPoolMXBean started = pool.getHikariPoolMXBean();
                    return started != null && started.getThreadsAwaitingConnection() > 0;
                })
                .map(HikariDataSource::getPoolName)
                .toList();
    }
}
