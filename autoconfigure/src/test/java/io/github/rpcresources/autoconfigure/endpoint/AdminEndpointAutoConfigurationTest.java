package io.github.rpcresources.autoconfigure.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import io.github.rpcresources.autoconfigure.SwitchedOffAutoConfiguration;
import io.github.rpcresources.autoconfigure.live.LiveSettings;
import io.github.rpcresources.autoconfigure.live.LiveSettingsAutoConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Covers {@link OpenWritesCheck}. */
@ExtendWith(OutputCaptureExtension.class)
class AdminEndpointAutoConfigurationTest {
    private static WebApplicationContextRunner app(String properties) {
        return new WebApplicationContextRunner()
                .withInitializer(
                        context -> context.getEnvironment().setConversionService(new ApplicationConversionService()))
                .withConfiguration(AutoConfigurations.of(
                        RpcResourcesAutoConfiguration.class,
                        LiveSettingsAutoConfiguration.class,
                        AdminEndpointAutoConfiguration.class))
                .withPropertyValues("management.endpoints.web.exposure.include=*")
                .withPropertyValues(properties.split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource({
        "management.endpoint.rpcresourcesadmin.access=unrestricted, true",
        "management.endpoint.rpcresourcesadmin.access=read-only, false",
        "management.endpoint.rpcresourcesadmin.access=unrestricted management.endpoints.access.max-permitted=read-only, false",
        "management.endpoint.rpcresourcesadmin.access=unrestricted management.endpoints.web.exposure.include=health, false"
    })
    void startupWarnsOfWritesThatNeedNoSignIn(String properties, boolean warns, CapturedOutput output) {
        app(properties).run(context -> assertThat(context).hasNotFailed());

        assertThat(output.getAll().contains("takes writes over HTTP with no authentication"))
                .isEqualTo(warns);
    }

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
        app(properties)
                .run(context ->
                        assertThat(context.getBeansOfType(AdminEndpoint.class)).hasSize(open ? 1 : 0));
    }

    @Test
    void itIsNotPublishedWhileTheStarterIsSwitchedOff() {
        app("management.endpoint.rpcresourcesadmin.access=unrestricted rpc-resources.enabled=false")
                .withUserConfiguration(SwitchedOffAutoConfiguration.class)
                .run(context ->
                        assertThat(context).hasSingleBean(LiveSettings.class).doesNotHaveBean(AdminEndpoint.class));
    }

    @ParameterizedTest
    @CsvSource({"READ_ONLY, 200, 403", "NONE, 404, 404"})
    void theAppsOwnAccessResolverHoldsWhereverOperationsAreMapped(Access access, int toRead, int toWrite) {
        app("management.endpoint.rpcresourcesadmin.access=unrestricted")
                .withBean(EndpointAccessResolver.class, () -> (id, byDefault) -> access)
                .run(context -> {
                    AdminWebExtension web = context.getBean(AdminWebExtension.class);

                    assertThat(web.read("settings", null, null, null, null, null, null)
                                    .getStatus())
                            .isEqualTo(toRead);
                    assertThat(web.write(SecurityContext.NONE, "settings", "slots.limit", "9", null, null)
                                    .getStatus())
                            .isEqualTo(toWrite);
                    assertThat(web.write(SecurityContext.NONE, "check", null, null, null, null)
                                    .getStatus())
                            .isEqualTo(toWrite);
                    assertThat(web.delete(SecurityContext.NONE, "calls", "1").getStatus())
                            .isEqualTo(toWrite);
                    assertThat(context.getBean(LiveSettings.class).overrides()).isEmpty();
                });
    }
}
