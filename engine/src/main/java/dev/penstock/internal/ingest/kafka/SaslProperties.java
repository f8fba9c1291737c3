package dev.penstock.internal.ingest.kafka;

import static dev.penstock.internal.ingest.config.ClientKey.SASL_MECHANISM;
import static dev.penstock.internal.ingest.config.ClientKey.SASL_PASSWORD;
import static dev.penstock.internal.ingest.config.ClientKey.SASL_USERNAME;

import dev.penstock.internal.ingest.config.ClientSettings;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;

/** The login of a client. Only this class writes JAAS text, and users' values enter it only quoted. */
final class SaslProperties {
    private SaslProperties() {}

    static Map<String, Object> of(ClientSettings settings) {
        String mechanism = KafkaCredentials.require(settings, SASL_MECHANISM);
        Map<String, Object> properties = new HashMap<>();
        properties.put(SaslConfigs.SASL_MECHANISM, mechanism);
        if (settings.usesTokens()) {
            properties.put(SaslConfigs.SASL_LOGIN_CALLBACK_HANDLER_CLASS, TokenLogin.class);
            properties.put(TokenLogin.SOURCE, new TokenSource(settings));
            // Clients whose JAAS texts are equal share one login, and so one token.
            String client = option("client", UUID.randomUUID().toString());
            properties.put(SaslConfigs.SASL_JAAS_CONFIG, jaas(OAuthBearerLoginModule.class, client));
        } else {
            Class<?> module = mechanism.equals("PLAIN") ? PlainLoginModule.class : ScramLoginModule.class;
            String user = option("username", KafkaCredentials.require(settings, SASL_USERNAME));
            String password = option("password", KafkaCredentials.require(settings, SASL_PASSWORD));
            properties.put(SaslConfigs.SASL_JAAS_CONFIG, jaas(module, user + password));
        }
        return properties;
    }

    private static String jaas(Class<?> module, String options) {
        return module.getName() + " required" + options + ";";
    }

    private static String option(String name, String value) {
        return " " + name + "=\""
                + value.replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r") + "\"";
    }
}
