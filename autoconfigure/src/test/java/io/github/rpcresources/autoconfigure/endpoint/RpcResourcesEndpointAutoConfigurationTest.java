package io.github.rpcresources.autoconfigure.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import io.github.rpcresources.autoconfigure.Apps;
import io.github.rpcresources.policy.Priority;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Covers {@link RpcResourcesEndpoint} and {@link JsonTree}. */
class RpcResourcesEndpointAutoConfigurationTest {
    private final ApplicationContextRunner hidden = Apps.with(RpcResourcesEndpointAutoConfiguration.class);
    private final ApplicationContextRunner app =
            hidden.withPropertyValues("management.endpoints.web.exposure.include=rpcresources");

    @Test
    void endpointExistsOnlyIfExposedAndAccessible() {
        app.run(context -> assertThat(context).hasSingleBean(RpcResourcesEndpoint.class));
        hidden.run(context -> assertThat(context).doesNotHaveBean(RpcResourcesEndpoint.class));
        app.withPropertyValues("management.endpoint.rpcresources.access=NONE")
                .run(context -> assertThat(context).doesNotHaveBean(RpcResourcesEndpoint.class));
    }

    @Test
    void endpointNeedsActuator() {
        app.withClassLoader(new FilteredClassLoader("org.springframework.boot.actuate"))
                .run(context -> assertThat(context).doesNotHaveBean(RpcResourcesEndpoint.class));
    }

    @Test
    void appsOwnEndpointIsUsed() {
        app.withBean("own", RpcResourcesEndpoint.class)
                .run(context -> assertThat(context)
                        .getBeanNames(RpcResourcesEndpoint.class)
                        .containsExactly("own"));
    }

    @Test
    void beforeAnyCallUnknownValuesAreLeftOut() {
        app.run(context -> {
            Map<String, Object> all =
                    context.getBean(RpcResourcesEndpoint.class).all();

            assertThat(all.toString()).doesNotContain("NaN", "null");
            assertThat(JsonPath.<Map<String, Object>>read(all, "$.slots[0]"))
                    .containsEntry("depth", Map.of("count", 0L))
                    .doesNotContainKey("limit");
        });
    }

    @Test
    void everyTopLevelKeyIsASection() {
        app.run(context -> {
            RpcResourcesEndpoint endpoint = context.getBean(RpcResourcesEndpoint.class);

            assertThat(endpoint.all().keySet())
                    .hasSize(10)
                    .allSatisfy(key -> assertThat(endpoint.section(key)).containsOnlyKeys(key));
            assertThat(endpoint.section("slots"))
                    .containsEntry("slots", endpoint.all().get("slots"));
            assertThat(endpoint.section("nothing")).isNull();
        });
    }

    public record Odd(double ratio, Map<String, Double> parts, Priority priority) {}

    @Test
    void numbersThatJsonCannotHoldAreLeftOut() {
        assertThat(JsonTree.of(new Odd(Double.NaN, Map.of("a", Double.POSITIVE_INFINITY), Priority.LOW)))
                .isEqualTo(Map.of("parts", Map.of(), "priority", "low"));
    }
}
