package io.github.rpcresources.autoconfigure.http;

import io.github.rpcresources.async.internal.CoroutineBill;
import io.github.rpcresources.call.internal.ActiveRequest;
import java.util.Map;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.Dispatchers;

/** Adds a request's bill to the context in which WebFlux runs suspending handlers. Load it only if the app has coroutines. */
final class HandlerCoroutines {
    private static final String CONTEXT = "org.springframework.web.server.CoWebFilter.context";

    private HandlerCoroutines() {}

    static void bill(Map<String, Object> attributes, ActiveRequest call) {
        // With no such attribute, Spring runs them unconfined.
        CoroutineContext context =
                attributes.get(CONTEXT) instanceof CoroutineContext own ? own : Dispatchers.getUnconfined();
        attributes.put(CONTEXT, context.plus(new CoroutineBill(call.bill())));
    }
}
