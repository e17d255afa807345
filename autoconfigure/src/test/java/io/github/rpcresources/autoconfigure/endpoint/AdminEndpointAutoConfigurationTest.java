package io.github.rpcresources.autoconfigure.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;

class AdminEndpointAutoConfigurationTest {
    @ParameterizedTest
    @CsvSource({
        "management.endpoints.jmx.exposure.include=*, false",
        "management.endpoints.access.default=unrestricted, false",
        "management.endpoints.enabled-by-default=true, false",
        "management.endpoint.rpcresourcesadmin.enabled=true, false",
        "management.endpoint.rpcresourcesadmin.access=none, false",
        "management.endpoint.rpcresourcesadmin.access=read-only management.endpoints.access.max-permitted=none, false",
        "management.endpoint.rpcresourcesadmin.access=read-only, true",
        "management.endpoint.rpcresourcesadmin.access=UNRESTRICTED, true"
    })
    void onlyItsOwnAccessPropertyOpensIt(String properties, boolean open) {
        new WebApplicationContextRunner()
                .withInitializer(
                        context -> context.getEnvironment().setConversionService(new ApplicationConversionService()))
                .withConfiguration(AutoConfigurations.of(
                        RpcResourcesAutoConfiguration.class, AdminEndpointAutoConfiguration.class))
                .withPropertyValues("management.endpoints.web.exposure.include=*")
                .withPropertyValues(properties.split(" ", -1))
                .run(context ->
                        assertThat(context.getBeansOfType(AdminEndpoint.class)).hasSize(open ? 1 : 0));
    }
}
