package dev.penstock.internal.ingest.kafka;

import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SSL_CA_PEM;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SSL_CERTIFICATE_PEM;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SSL_ENDPOINT_IDENTIFICATION_ALGORITHM;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SSL_KEY_PASSWORD;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SSL_KEY_PEM;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.config.ClientSettings;
import dev.penstock.internal.ingest.config.KafkaPropertyKey;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.apache.kafka.common.config.SslConfigs;

/** TLS from PEM text. Without a CA, the JVM's own are trusted. */
final class TlsProperties {
    private static final Pattern KEY = Pattern.compile("-----BEGIN (ENCRYPTED )?PRIVATE KEY-----([^-]++)-----END");

    private TlsProperties() {}

    static Map<String, Object> of(ClientSettings settings) {
        Map<String, Object> properties = new HashMap<>();
        if (settings.find(SSL_ENDPOINT_IDENTIFICATION_ALGORITHM).equals(Optional.of("none"))) {
            properties.put(SslConfigs.SSL_ENDPOINT_IDENTIFICATION_ALGORITHM_CONFIG, "");
        }
        if (settings.has(SSL_CA_PEM)) {
            properties.put(SslConfigs.SSL_TRUSTSTORE_TYPE_CONFIG, "PEM");
            properties.put(SslConfigs.SSL_TRUSTSTORE_CERTIFICATES_CONFIG, certificates(settings, SSL_CA_PEM));
        }
        if (settings.has(SSL_CERTIFICATE_PEM) || settings.has(SSL_KEY_PEM)) {
            properties.put(SslConfigs.SSL_KEYSTORE_TYPE_CONFIG, "PEM");
            properties.put(
                    SslConfigs.SSL_KEYSTORE_CERTIFICATE_CHAIN_CONFIG, certificates(settings, SSL_CERTIFICATE_PEM));
            properties.put(SslConfigs.SSL_KEYSTORE_KEY_CONFIG, privateKey(settings));
        }
        return properties;
    }

    private static String certificates(ClientSettings settings, KafkaPropertyKey key) {
        String text = KafkaCredentialReader.require(settings, key);
        if (!text.contains("-----BEGIN CERTIFICATE-----")) {
            throw new PenstockException(BAD_ARGUMENTS, key + ", or its file, holds no certificate in PEM form");
        }
        return text;
    }

    private static String privateKey(ClientSettings settings) {
        Matcher key = KEY.matcher(KafkaCredentialReader.require(settings, SSL_KEY_PEM));
        if (!key.find()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "ssl_key_pem, or its file, holds no key in PKCS#8 form. Convert it with openssl pkcs8 -topk8");
        }
        String body = key.group(1) == null
                ? key.group(2).strip()
                : decrypted(key.group(2), KafkaCredentialReader.require(settings, SSL_KEY_PASSWORD));
        return "-----BEGIN PRIVATE KEY-----\n" + body + "\n-----END PRIVATE KEY-----";
    }

    /** On Java 17, Kafka cannot decrypt PBES2, which is what OpenSSL writes. Only its parameters name the cipher. */
    private static String decrypted(String body, String password) {
        try {
            EncryptedPrivateKeyInfo key =
                    new EncryptedPrivateKeyInfo(Base64.getMimeDecoder().decode(body));
            String algorithm =
                    key.getAlgName().equals("PBES2") ? key.getAlgParameters().toString() : key.getAlgName();
            Cipher cipher = Cipher.getInstance(algorithm);
            cipher.init(
                    Cipher.DECRYPT_MODE,
                    SecretKeyFactory.getInstance(algorithm).generateSecret(new PBEKeySpec(password.toCharArray())),
                    key.getAlgParameters());
            return Base64.getEncoder().encodeToString(key.getKeySpec(cipher).getEncoded());
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "ssl_key_password does not decrypt the private key: " + e.getMessage(), e);
        }
    }
}
