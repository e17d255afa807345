package io.github.rpcresources.async.internal;

import io.github.rpcresources.cpu.CpuScope;
import io.github.rpcresources.cpu.internal.DefaultWorkContext;
import kotlin.coroutines.AbstractCoroutineContextElement;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.ThreadContextElement;

/**
 * Puts each thread on a call's account while it runs one of the call's coroutines.
 *
 * <p>Coroutines restore a thread's state out of order, and sometimes twice. A scope allows for both.
 */
public final class CoroutineWorkContext extends AbstractCoroutineContextElement
        implements ThreadContextElement<CpuScope> {
    private static final CoroutineContext.Key<CoroutineWorkContext> KEY = new CoroutineContext.Key<>() {};
    private static final CpuScope UNBILLED = () -> {};

    private final DefaultWorkContext workContext;

    public CoroutineWorkContext(DefaultWorkContext workContext) {
        super(KEY);
        this.workContext = workContext;
    }

    @Override
    public CpuScope updateThreadContext(CoroutineContext context) {
        return workContext.isLongOver() ? UNBILLED : workContext.open();
    }

    @Override
    public void restoreThreadContext(CoroutineContext context, CpuScope opened) {
        opened.close();
    }
}
