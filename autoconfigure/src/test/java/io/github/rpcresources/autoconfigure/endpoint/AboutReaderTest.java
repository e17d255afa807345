package io.github.rpcresources.autoconfigure.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.RpcResources;
import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.live.LiveSettingsAutoConfiguration;
import io.github.rpcresources.spi.Spi;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.actuate.autoconfigure.endpoint.EndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointAutoConfiguration;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;

class AboutReaderTest {
    @AutoConfigurationPackage(basePackages = "com.example.shop")
    static class Shop {}

    private static void read(String access, String maxPermitted, String include, Consumer<About> check) {
        new WebApplicationContextRunner()
                .withInitializer(
                        context -> context.getEnvironment().setConversionService(new ApplicationConversionService()))
                .withUserConfiguration(Shop.class)
                .withConfiguration(AutoConfigurations.of(
                        EndpointAutoConfiguration.class,
                        WebEndpointAutoConfiguration.class,
                        RpcResourcesAutoConfiguration.class,
                        LiveSettingsAutoConfiguration.class,
                        AdminEndpointAutoConfiguration.class))
                .withPropertyValues(
                        "management.endpoint.rpcresourcesadmin.access=" + access,
                        "management.endpoints.access.max-permitted=" + maxPermitted,
                        "management.endpoints.web.exposure.include=" + include)
                .run(context -> check.accept(new AboutReader(
                                Spi.of(context.getBean(RpcResources.class)),
                                new EndpointPaths(context.getBeanProvider(PathMappedEndpoints.class)),
                                context)
                        .read()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            unrestricted | unrestricted | *      | UNRESTRICTED |
            unrestricted | READ_ONLY    | *      | READ_ONLY    | set management.endpoints.access.max-permitted=unrestricted
            read-only    | unrestricted | *      | READ_ONLY    | set management.endpoint.rpcresourcesadmin.access=unrestricted
            unrestricted | unrestricted | health | NONE         | add rpcresourcesadmin to management.endpoints.web.exposure.include
            none         | unrestricted | info, rpcresourcesadmin | NONE | set management.endpoint.rpcresourcesadmin.access=unrestricted
            """)
    void onlyThePropertiesThatStandInTheWayOfWritesAreNamed(
            String access, String maxPermitted, String include, About.Level level, String toWrite) {
        read(access, maxPermitted, include, about -> {
            assertThat(about.admin().access()).isEqualTo(level);
            assertThat(about.admin().toWrite()).isEqualTo(toWrite);
            assertThat(about.admin().toRead() == null).isEqualTo(level != About.Level.NONE);
        });
    }

    @Test
    void theAppsOwnCodeIsKnownByItsPackages() {
        read("none", "none", "health", about -> assertThat(about.appPackages()).containsExactly("com.example.shop"));
    }
}
