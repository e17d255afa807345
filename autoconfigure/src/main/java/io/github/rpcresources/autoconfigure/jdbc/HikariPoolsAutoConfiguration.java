package io.github.rpcresources.autoconfigure.jdbc;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.internal.WiredResources;
import io.github.rpcresources.spi.Spi;
import io.github.rpcresources.spi.settings.Settings;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Lets a wait for HikariCP be shown under its pool's name. */
@AutoConfiguration(after = RpcResourcesAutoConfiguration.class)
@ConditionalOnClass(name = "com.zaxxer.hikari.HikariDataSource")
@ConditionalOnBean(Settings.class)
public final class HikariPoolsAutoConfiguration {
    HikariPoolsAutoConfiguration() {}

    @Bean
    static HikariPools rpcResourcesHikariPools() {
        return new HikariPools();
    }

    /** Boot never makes a bean of this type lazy. */
    @Bean
    SmartInitializingSingleton rpcResourcesHikariPoolNames(HikariPools pools, WiredResources resources) {
        return () -> Spi.of(resources.get()).calls().watchHikariPools(pools::exhausted);
    }
}
