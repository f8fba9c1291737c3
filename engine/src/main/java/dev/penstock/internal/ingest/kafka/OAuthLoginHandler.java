package dev.penstock.internal.ingest.kafka;

import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.auth.SaslExtensions;
import org.apache.kafka.common.security.auth.SaslExtensionsCallback;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.jspecify.annotations.Nullable;

/**
 * Hands OAuth tokens to Kafka's client, which makes this by reflection. Kafka's own handler takes its endpoints from a
 * system property, and only tokens that are JWTs.
 */
public final class OAuthLoginHandler implements AuthenticateCallbackHandler {
    static final String SOURCE = "penstock.token.source";

    private @Nullable OAuthTokenSource source;

    @Override
    public void configure(Map<String, ?> properties, String mechanism, List<AppConfigurationEntry> entries) {
        source = (OAuthTokenSource) properties.get(SOURCE);
    }

    @Override
    public void handle(Callback[] callbacks) throws IOException, UnsupportedCallbackException {
        for (Callback callback : callbacks) {
            if (callback instanceof OAuthBearerTokenCallback request) {
                try {
                    request.token(requireNonNull(source).next());
                } catch (PenstockException e) {
                    // After this kind of failure, Kafka tries the renewal again.
                    throw new IOException(e.getMessage(), e);
                }
            } else if (callback instanceof SaslExtensionsCallback request) {
                request.extensions(new SaslExtensions(requireNonNull(source).extensions()));
            } else {
                throw new UnsupportedCallbackException(callback);
            }
        }
    }

    @Override
    public void close() {}
}
