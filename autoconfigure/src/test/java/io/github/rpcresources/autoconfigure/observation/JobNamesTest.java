package io.github.rpcresources.autoconfigure.observation;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobNamesTest {
    @ParameterizedTest
    @CsvSource({
        "spring.kafka.listener, spring.kafka.listener.id, invoices-2, kafka invoices",
        "spring.kafka.listener, spring.kafka.listener.id, org.springframework.kafka.KafkaListenerEndpointContainer#0-1, kafka orders",
        "spring.rabbit.listener, spring.rabbit.listener.id, shard-2, rabbit shard-2",
        "jms.message.process, messaging.operation, process, jms orders"
    })
    void aListenerIsNamedByTheIdThatTheAppGaveItOrElseByItsDestination(
            String observation, String key, String value, String name) {
        var context = new Observation.Context();
        context.setName(observation);
        context.addLowCardinalityKeyValue(KeyValue.of(key, value));
        context.addHighCardinalityKeyValue(KeyValue.of("messaging.destination.name", "orders"));

        assertThat(JobNames.of(context)).isEqualTo(name);
    }
}
