package io.github.rpcresources.autoconfigure.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import io.github.rpcresources.autoconfigure.RpcResourcesAutoConfiguration;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

@ExtendWith(OutputCaptureExtension.class)
class SettingFailureAnalyzerTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rpc-resources.slots.limit         | 0    | 'rpc-resources.slots.limit'          | or adaptive
            rpc-resources.slots.queueCapacity | -1   | rpc-resources.slots.queueCapacity    | such as 1000
            RPCRESOURCES_SLOTS_LIMIT          | 0    | RPCRESOURCES_SLOTS_LIMIT             | or adaptive
            RPCRESOURCES_SLOTS_MAX_WAIT       | 0    | RPCRESOURCES_SLOTS_MAX_WAIT          | such as 500ms
            RPCRESOURCES_ENABLED              | ture | RPCRESOURCES_ENABLED                 | true or false
            rpc-resources.methods.a.priority  | high | rpc-resources.methods.a.match        | needs a match
            rpc-resources.slots.limt          | 4    | rpc-resources.slots.limt             | no such property
            """)
    void aMistakeIsReportedInBootsUsualFormWithWhereItCameFrom(
            String key, String value, String named, String remedy, CapturedOutput log) {
        Map<String, Object> typed = Map.of(key, value);
        StandardEnvironment environment = new StandardEnvironment();
        environment
                .getPropertySources()
                .addFirst(
                        key.contains(".")
                                ? new MapPropertySource("file", typed)
                                : new SystemEnvironmentPropertySource("test-systemEnvironment", typed));

        assertThatException()
                .isThrownBy(() -> new SpringApplicationBuilder(RpcResourcesAutoConfiguration.class)
                        .web(WebApplicationType.NONE)
                        .environment(environment)
                        .run());

        assertThat(log.getAll())
                .containsSubsequence("APPLICATION FAILED TO START", named, "Action:", remedy)
                .doesNotContain("\tat ");
    }
}
