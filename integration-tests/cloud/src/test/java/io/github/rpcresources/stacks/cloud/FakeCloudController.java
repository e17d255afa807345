package io.github.rpcresources.stacks.cloud;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.util.Base64;

/** Answers what Boot asks of Cloud Foundry, and issues the token of a developer with full access to the app. */
final class FakeCloudController implements AutoCloseable {
    static final String APP_ID = "shop";

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final KeyPair keys = KeyPairGenerator.getInstance("RSA").generateKeyPair();

    FakeCloudController() throws IOException, GeneralSecurityException {
        String key = Base64.getEncoder().encodeToString(keys.getPublic().getEncoded());
        answer("/info", "{'token_endpoint': '" + url() + "'}");
        answer("/token_keys", "{'keys': [{'kid': 'only', 'value': '" + key + "'}]}");
        answer("/v2/apps/" + APP_ID + "/permissions", "{'read_sensitive_data': true}");
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    String token() throws GeneralSecurityException {
        String content = encode(json("{'alg': 'RS256', 'kid': 'only'}")) + "."
                + encode(json("{'exp': 2147483647, 'iss': '" + url() + "/oauth/token', 'scope': ['actuator.read']}"));
        Signature signature = Signature.getInstance("SHA256withRSA");
        signature.initSign(keys.getPrivate());
        signature.update(content.getBytes(UTF_8));
        return content + "." + encode(signature.sign());
    }

    private void answer(String path, String body) {
        server.createContext(path, exchange -> {
            try (exchange) {
                exchange.getResponseHeaders().set("Content-Type", "application/json");
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(json(body));
            }
        });
    }

    private static byte[] json(String text) {
        return text.replace('\'', '"').getBytes(UTF_8);
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
