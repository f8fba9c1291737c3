package dev.penstock.internal.ingest.kafka;

import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_AWS_PROFILE;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_AWS_ROLE_ARN;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_AWS_ROLE_EXTERNAL_ID;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_AWS_STS_REGION;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_KERBEROS_KEYTAB;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_KERBEROS_PRINCIPAL;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_KERBEROS_SERVICE_NAME;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_MECHANISM;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_PASSWORD;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_USERNAME;
import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.config.ClientSettings;
import dev.penstock.internal.ingest.config.KafkaPropertyKey;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;

/** The login of a client. Only this class writes JAAS text, and users' values enter it only quoted. */
final class SaslProperties {
    private static final String IAM_PACKAGE = "software.amazon.msk.auth.iam.";

    private SaslProperties() {}

    static Map<String, Object> of(ClientSettings settings) {
        String mechanism = KafkaCredentialReader.require(settings, SASL_MECHANISM);
        Map<String, Object> properties = new HashMap<>();
        properties.put(SaslConfigs.SASL_MECHANISM, mechanism);
        String jaas = switch (mechanism) {
            case "OAUTHBEARER" -> oauth(settings, properties);
            case "GSSAPI" -> kerberos(settings, properties);
            case "AWS_MSK_IAM" -> iam(settings, properties);
            case "PLAIN" -> password(PlainLoginModule.class, settings);
            default -> password(ScramLoginModule.class, settings);
        };
        properties.put(SaslConfigs.SASL_JAAS_CONFIG, jaas);
        return properties;
    }

    private static String password(Class<?> module, ClientSettings settings) {
        return jaas(
                module.getName(),
                option("username", KafkaCredentialReader.require(settings, SASL_USERNAME))
                        + option("password", KafkaCredentialReader.require(settings, SASL_PASSWORD)));
    }

    private static String oauth(ClientSettings settings, Map<String, Object> properties) {
        properties.put(SaslConfigs.SASL_LOGIN_CALLBACK_HANDLER_CLASS, OAuthLoginHandler.class);
        properties.put(OAuthLoginHandler.SOURCE, new OAuthTokenSource(settings));
        // Clients whose JAAS texts are equal share one login, and so one token.
        return jaas(
                OAuthBearerLoginModule.class.getName(),
                option("client", UUID.randomUUID().toString()));
    }

    /** Kafka's client renews the ticket from the keytab, so it runs no kinit. */
    private static String kerberos(ClientSettings settings, Map<String, Object> properties) {
        String keytab = KafkaCredentialReader.require(settings, SASL_KERBEROS_KEYTAB);
        // The JDK would only say that it has no password.
        if (!Files.isReadable(Path.of(keytab))) {
            throw new PenstockException(INVALID_CONFIG_PARAMETER, "Cannot read sasl_kerberos_keytab: " + keytab);
        }
        properties.put(SaslConfigs.SASL_KERBEROS_SERVICE_NAME, serviceName(settings));
        return jaas(
                "com.sun.security.auth.module.Krb5LoginModule",
                " useKeyTab=true storeKey=true doNotPrompt=true"
                        + option("keyTab", keytab)
                        + option("principal", KafkaCredentialReader.require(settings, SASL_KERBEROS_PRINCIPAL)));
    }

    private static String serviceName(ClientSettings settings) {
        return settings.find(SASL_KERBEROS_SERVICE_NAME).orElse("kafka");
    }

    /** Kafka's client takes a ticket that the KDC refuses for a passing fault, and reports only that time ran out. */
    static String timeoutAdvice(ClientSettings settings) {
        return settings.find(SASL_MECHANISM).equals(Optional.of("GSSAPI"))
                ? ". Check also that the KDC knows the principal %s/HOST for each broker's host name"
                        .formatted(serviceName(settings))
                : "";
    }

    /** AWS's library comes with the server, and not with the engine, so its classes are only named. */
    private static String iam(ClientSettings settings, Map<String, Object> properties) {
        if (!settings.usesTls()) {
            throw new PenstockException(
                    INVALID_CONFIG_PARAMETER,
                    "AWS_MSK_IAM needs security_protocol sasl_ssl, since whoever reads its request can log in with it");
        }
        if (settings.has(SASL_AWS_PROFILE) && settings.has(SASL_AWS_ROLE_ARN)) {
            throw new PenstockException(
                    INVALID_CONFIG_PARAMETER,
                    "Give sasl_aws_profile or sasl_aws_role_arn, not both. A profile can name a role itself");
        }
        properties.put(SaslConfigs.SASL_CLIENT_CALLBACK_HANDLER_CLASS, IAM_PACKAGE + "IAMClientCallbackHandler");
        // A profile or a role that fails must not give way to the machine's own identity. The library's retries would
        // sleep on the client's thread, and the table retries anyway.
        boolean usesDefaults = !settings.has(SASL_AWS_PROFILE) && !settings.has(SASL_AWS_ROLE_ARN);
        return jaas(
                IAM_PACKAGE + "IAMLoginModule",
                option("awsAddDefaultProviders", String.valueOf(usesDefaults))
                        + option("awsMaxRetries", "0")
                        + option("awsRoleSessionName", "penstock")
                        + option("awsProfileName", settings, SASL_AWS_PROFILE)
                        + option("awsRoleArn", settings, SASL_AWS_ROLE_ARN)
                        + option("awsRoleExternalId", settings, SASL_AWS_ROLE_EXTERNAL_ID)
                        + option("awsStsRegion", settings, SASL_AWS_STS_REGION));
    }

    private static String jaas(String module, String options) {
        return module + " required" + options + ";";
    }

    /** Empty if the key is not set. */
    private static String option(String name, ClientSettings settings, KafkaPropertyKey key) {
        return settings.find(key).map(value -> option(name, value)).orElse("");
    }

    private static String option(String name, String value) {
        return " " + name + "=\""
                + value.replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r") + "\"";
    }
}
