package io.github.rpcresources.autoconfigure;

import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Sends core's log, which is the JDK's, to where a test captures it. A real app's logging system does the same. */
public final class JdkLogBridge implements BeforeAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) {
        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();
    }
}
