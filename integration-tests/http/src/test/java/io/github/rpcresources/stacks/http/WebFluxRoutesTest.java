package io.github.rpcresources.stacks.http;

import org.springframework.boot.WebApplicationType;

/**
 * Covers {@code ReactiveAccountingFilter}, {@code FirstInDispatch}, {@code StreamedResults} and
 * {@code SubscribedForRequest}.
 */
class WebFluxRoutesTest extends RoutesContract {
    WebFluxRoutesTest() {
        super(WebApplicationType.REACTIVE);
    }
}
