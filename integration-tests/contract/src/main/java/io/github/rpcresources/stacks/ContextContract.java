package io.github.rpcresources.stacks;

import io.github.rpcresources.RpcResources;
import org.springframework.context.ConfigurableApplicationContext;

/** A {@link StackContract} whose parts are beans. */
public abstract class ContextContract extends StackContract {
    protected abstract ConfigurableApplicationContext context();

    @Override
    protected final RpcResources resources() {
        return context().getBean(RpcResources.class);
    }

    @Override
    protected final WorkService service() {
        return context().getBean(WorkService.class);
    }

    @Override
    protected final Authentication authentication() {
        return context().getBean(Authentication.class);
    }
}
