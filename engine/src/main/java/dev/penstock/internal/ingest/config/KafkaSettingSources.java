package dev.penstock.internal.ingest.config;

import static dev.penstock.internal.ingest.config.KafkaPropertyKey.ALLOWED_BROKERS;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.ALLOWED_TOKEN_ENDPOINTS;
import static dev.penstock.internal.ingest.config.KafkaPropertyKey.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL;
import static dev.penstock.spi.ErrorCode.ACCESS_DENIED;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.NAMED_COLLECTION_DOESNT_EXIST;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.meta.catalog.Macros;
import dev.penstock.internal.meta.catalog.NamedCollection;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.spi.SqlQuoting;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where a Kafka table's settings come from, and what each source may say. The operator writes the config; anyone may
 * write SQL. So SQL names no file, and cannot choose who gets the config's credentials or how they travel.
 */
public final class KafkaSettingSources {
    private final KafkaConfig config;
    private final Map<String, String> configured;
    private final Map<String, String> collected;
    private final Map<String, String> own;

    private KafkaSettingSources(
            KafkaConfig config,
            Map<String, String> configured,
            Map<String, String> collected,
            Map<String, String> own) {
        this.config = config;
        this.configured = configured;
        this.collected = collected;
        this.own = own;
    }

    /** A collection takes the place of the config's section. Of two with one name, the config's counts. */
    static KafkaSettingSources of(EngineClause clause, Snapshot snapshot, KafkaConfig config) {
        Map<String, String> own = KafkaSettings.written(clause);
        checkSql(own);
        String name = collection(clause).orElse(null);
        Map<String, String> configured =
                name == null ? config.section() : config.collections().get(name);
        if (configured != null) {
            return new KafkaSettingSources(config, configured, Map.of(), own);
        }
        NamedCollection collection = snapshot.collections().get(name);
        if (collection == null) {
            throw unknown(requireNonNull(name), snapshot, config);
        }
        requireOverridable(collection, own);
        return new KafkaSettingSources(config, Map.of(), collection.values(), own);
    }

    /** The name of the collection that a Kafka engine is built on. */
    public static Optional<String> collection(EngineClause clause) {
        return clause.arguments().stream()
                .limit(1)
                .filter(Identifier.class::isInstance)
                .map(name -> ((Identifier) name).dotted())
                .findFirst();
    }

    /** What a collection holds, which is nothing if there is none of the name. */
    public static Map<String, String> collected(String name, Snapshot snapshot, KafkaConfig config) {
        NamedCollection stored = snapshot.collections().get(name);
        return config.collections().getOrDefault(name, stored == null ? Map.of() : stored.values());
    }

    public static PenstockException unknown(String name, Snapshot snapshot, KafkaConfig config) {
        List<String> known = Stream.concat(
                        snapshot.collections().keySet().stream(), config.collections().keySet().stream())
                .toList();
        return new PenstockException(
                NAMED_COLLECTION_DOESNT_EXIST,
                "There is no named collection " + SqlQuoting.name(name) + Suggestions.hint(name, known));
    }

    /** Whether a setting says how to talk to the brokers, as a password does. */
    public static boolean isClientProperty(String name) {
        return ClientProperty.parse(name, "").isPresent();
    }

    /** Refuses the client properties that SQL may not set. */
    public static void checkSql(Map<String, String> values) {
        ClientProperty.of(values)
                .filter(entry -> entry.key().use() == KafkaPropertyKey.Use.OPERATOR)
                .filter(entry -> entry.key() != KafkaPropertyKey.SSL_CA_LOCATION
                        || entry.key().isPath(entry.value()))
                .findFirst()
                .ifPresent(entry -> {
                    throw denied("Only the server's config can set " + entry.key()
                            + (entry.key().toString().endsWith("_location")
                                    ? ". SQL can give the file's text, as in kafka_ssl_ca_pem"
                                    : ""));
                });
        ClientProperty.of(values)
                .filter(entry -> entry.key() == KafkaPropertyKey.SASL_MECHANISM
                        && ClientSettings.SERVER_MECHANISMS.contains(entry.value()))
                .findFirst()
                .ifPresent(entry -> {
                    throw denied("Only the server's config can set sasl_mechanism to " + entry.value()
                            + ", since that logs in as the server. Use a named collection from the config");
                });
    }

    private static void requireOverridable(NamedCollection collection, Map<String, String> own) {
        collection.overridable().forEach((name, overridable) -> {
            if (!overridable
                    && own.keySet().stream().anyMatch(given -> meaning(given).equals(meaning(name)))) {
                throw new PenstockException(BAD_ARGUMENTS, collection + " has " + name + " as NOT OVERRIDABLE");
            }
        });
    }

    /** A client property has several spellings. */
    private static Object meaning(String name) {
        return ClientProperty.parse(name, "").<Object>map(ClientProperty::key).orElse(name);
    }

    Map<String, String> settings() {
        Map<String, String> values = new LinkedHashMap<>(configured);
        values.putAll(collected);
        values.forEach(KafkaSettings::checkShared);
        values.putAll(own);

        return values;
    }

    ClientSettings client(ClientRole role, List<String> brokers, List<String> topics, Macros macros) {
        ClientSettings trusted = ClientSettings.of(List.of(configured), role, topics);
        ClientSettings given = ClientSettings.of(List.of(collected, own), role, topics);
        ClientSettings both = ClientSettings.of(List.of(configured, collected, own), role, topics);
        Arrays.stream(KafkaPropertyKey.values())
                .filter(key -> key.use() == KafkaPropertyKey.Use.CREDENTIAL && both.uses(key))
                .filter(key -> trusted.has(key) && !given.has(key))
                .map(KafkaPropertyKey::toString)
                .findFirst()
                .or(() -> both.find(KafkaPropertyKey.SASL_MECHANISM)
                        .filter(unused -> both.usesServerIdentity())
                        .map(mechanism -> "the " + mechanism + " login"))
                .ifPresent(credential -> {
                    requireSameChannel(credential, trusted, both);
                    requireAllowedBrokers(credential, trusted, brokers, macros);
                });
        ClientSettings server = ClientSettings.of(List.of(config.section()), role, topics);
        given.find(SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL).ifPresent(url -> requireAllowedEndpoint(url, server, trusted));
        return both;
    }

    private static void requireSameChannel(String credential, ClientSettings trusted, ClientSettings both) {
        for (KafkaPropertyKey key : KafkaPropertyKey.values()) {
            if (key.use() == KafkaPropertyKey.Use.CHANNEL
                    && !(both.find(key).equals(trusted.find(key))
                            && both.path(key).equals(trusted.path(key)))) {
                throw denied(
                        "The table uses %s from the server's config, so only the config can set %s. Set it there, or give the table credentials of its own in a named collection"
                                .formatted(credential, key));
            }
        }
    }

    private void requireAllowedBrokers(String credential, ClientSettings trusted, List<String> brokers, Macros macros) {
        String list = trusted.find(ALLOWED_BROKERS).orElse("") + ","
                + configured.getOrDefault(KafkaSettings.BROKERS.name(), "");
        List<String> allowed = KafkaTable.split(macros.expand("A list of brokers that get credentials", list))
                .map(broker -> broker.equals("*") ? broker : KafkaTable.broker(broker))
                .toList();
        for (String broker : brokers) {
            if (!allowed.contains(broker) && !allowed.contains("*")) {
                throw denied(
                        "The table would send %s from the server's config to %s. Add that broker to allowed_brokers there, or give the table credentials of its own in a named collection"
                                .formatted(credential, broker));
            }
        }
    }

    private static void requireAllowedEndpoint(String url, ClientSettings server, ClientSettings trusted) {
        if (Stream.of(server, trusted)
                .flatMap(settings -> Stream.of(ALLOWED_TOKEN_ENDPOINTS, SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL)
                        .flatMap(key -> settings.find(key).stream()))
                .flatMap(KafkaTable::split)
                .noneMatch(allowed -> allowed.equals(url) || allowed.equals("*"))) {
            throw denied("SQL can name the token endpoint " + url
                    + " only once it is among allowed_token_endpoints, under kafka in the server's config");
        }
    }

    private static PenstockException denied(String text) {
        return new PenstockException(ACCESS_DENIED, text);
    }
}
