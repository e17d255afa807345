package io.github.rpcresources.stacks.aot;

import io.github.rpcresources.stacks.Boot4App;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Import;

/** The build runs this class's {@code main} as far as defining the beans, and generates code for them. */
@Import(Boot4App.class)
@SpringBootApplication(proxyBeanMethods = false)
public class AotApplication {
    public static void main(String[] arguments) {
        SpringApplication.run(AotApplication.class, arguments);
    }
}
