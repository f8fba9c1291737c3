package dev.penstock.server.config;

import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.spi.QueryLimits;
import dev.penstock.spi.keeper.KeeperTls;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the server's YAML config file into a {@link ServerConfig}. */
public final class ConfigFile {
    private static final List<String> KEYS = Stream.of(
                    List.of(
                            "http_port",
                            "data_dir",
                            "tcp_port",
                            "tcp_port_secure",
                            "backup_dir",
                            "timezone",
                            "query_memory_mb",
                            "query_spill_mb",
                            "filesystem_cache_mb",
                            "max_concurrent_queries",
                            "query_log_days",
                            "part_log_days",
                            "macros",
                            "kafka",
                            "named_collections",
                            StorageConfigReader.KEY,
                            "keeper_tls"),
                    AccessConfigReader.KEYS,
                    ClusterConfig.KEYS)
            .flatMap(List::stream)
            .toList();
    private static final List<String> KAFKA_MAPPINGS = List.of("kafka", "consumer", "producer", "topics");
    private static final YAMLFactory YAML = YAMLFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(YAMLParser.Feature.EMPTY_STRING_AS_NULL)
            .build();

    private final YamlCursor yaml;

    private ConfigFile(YamlCursor yaml) {
        this.yaml = yaml;
    }

    /** The defaults, with what the file says over them. */
    public static ServerConfig read(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new PenstockException(INVALID_CONFIG_PARAMETER, file + " is a directory, not a YAML file");
        }
        try (InputStream text = Files.newInputStream(file);
                YAMLParser parser = YAML.createParser(text)) {
            return new ConfigFile(new YamlCursor(file, parser)).document();
        } catch (JsonProcessingException e) {
            // The indented lines quote the file, and the others say what is wrong with it.
            String problem = e.getOriginalMessage()
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith(" "))
                    .collect(joining(", "));
            throw YamlCursor.invalid(
                    file, e.getLocation() == null ? 1 : e.getLocation().getLineNr(), problem);
        }
    }

    private ServerConfig document() throws IOException {
        ServerConfig config = ServerConfig.defaults();
        if (!yaml.startsMapping("the file")) {
            return config;
        }
        AccessConfigReader access = new AccessConfigReader(yaml);
        for (String key = yaml.nextKey(); key != null; key = yaml.nextKey()) {
            if (!KEYS.contains(key)) {
                throw yaml.unknown(key, KEYS);
            }
            config = switch (key) {
                case "http_port" -> config.withHttpPort(yaml.number(key, 0, 65_535));
                case "tcp_port" -> config.withTcpPorts(converted(key, config.tcpPorts()::withPlain));
                case "tcp_port_secure" -> config.withTcpPorts(converted(key, config.tcpPorts()::withSecure));
                case "data_dir" -> config.withDataDirectory(yaml.resolve(yaml.scalar(key)));
                case "backup_dir" -> config.withBackupDirectory(yaml.resolve(yaml.scalar(key)));
                case "query_memory_mb" ->
                    config.withQueries(
                            config.queries().withMemoryBytes((long) yaml.number(key, 64, 100_000_000) << 20));
                case "query_spill_mb" ->
                    config.withQueries(config.queries().withSpillBytes((long) yaml.number(key, 0, 100_000_000) << 20));
                case "filesystem_cache_mb" ->
                    config.withQueries(config.queries().withCacheBytes((long) yaml.number(key, 0, 100_000_000) << 20));
                case "max_concurrent_queries" ->
                    config.withQueries(
                            config.queries().withConcurrency(yaml.number(key, 1, QueryLimits.MAXIMUM_CONCURRENCY)));
                case "query_log_days" -> config.withLogs(config.logs().withQueryDays(yaml.number(key, 0, 3650)));
                case "part_log_days" -> config.withLogs(config.logs().withPartDays(yaml.number(key, 0, 3650)));
                case "timezone" -> converted(key, config::withTimeZone);
                case "macros" -> config.withMacros(macros());
                case "kafka" ->
                    config.withKafka(new KafkaConfig(
                            kafkaValues(key, "kafka."), config.kafka().collections()));
                case "named_collections" ->
                    config.withKafka(new KafkaConfig(config.kafka().section(), collections()));
                case StorageConfigReader.KEY -> config.withStorage(new StorageConfigReader(yaml).read());
                case "keeper_tls" -> config.withCluster(config.cluster().with(keeperTls(access)));
                default ->
                    AccessConfigReader.KEYS.contains(key)
                            ? config.withAccess(access.read(key, config.access()))
                            : config.withCluster(clusterValue(key, config.cluster()));
            };
        }
        yaml.requireEnd();
        return config;
    }

    private <T> T converted(String key, Function<String, T> conversion) throws IOException {
        String value = yaml.scalar(key);
        return yaml.withLineNumber(() -> conversion.apply(value));
    }

    private ClusterConfig clusterValue(String key, ClusterConfig cluster) throws IOException {
        String value = yaml.scalar(key);
        return yaml.withLineNumber(() -> cluster.with(key, value));
    }

    /** An empty mapping turns TLS on, with the JVM's certificates. */
    private static KeeperTls keeperTls(AccessConfigReader access) throws IOException {
        Map<String, Path> files = access.pemFiles("keeper_tls", List.of("ca", "identity"));
        return new KeeperTls(Optional.ofNullable(files.get("ca")), Optional.ofNullable(files.get("identity")));
    }

    private Map<String, String> macros() throws IOException {
        Map<String, String> macros = new HashMap<>();
        for (String name = yaml.firstKey("macros"); name != null; name = yaml.nextKey()) {
            macros.put(name, yaml.scalar("macro " + name));
        }
        return macros;
    }

    private Map<String, Map<String, String>> collections() throws IOException {
        Map<String, Map<String, String>> collections = new HashMap<>();
        for (String name = yaml.firstKey("named_collections"); name != null; name = yaml.nextKey()) {
            collections.put(name, kafkaValues(name, ""));
        }
        return collections;
    }

    /** The values of a mapping and of those inside it, by their paths with dots. */
    private Map<String, String> kafkaValues(String mapping, String prefix) throws IOException {
        Map<String, String> values = new HashMap<>();
        for (String key = yaml.firstKey(mapping); key != null; key = yaml.nextKey()) {
            if (KAFKA_MAPPINGS.contains(key) || prefix.endsWith("topics.")) {
                values.putAll(kafkaValues(key, prefix + key + "."));
            } else {
                String name = prefix + (prefix.isEmpty() ? key : key.replace('.', '_'));
                values.put(name, kafkaValue(name));
            }
        }
        return values;
    }

    private String kafkaValue(String name) throws IOException {
        String value = yaml.scalar(YamlCursor.printableKey(name), KAFKA_MAPPINGS);
        return yaml.withLineNumber(() -> {
            KafkaConfig.check(name, value);
            return KafkaConfig.isPath(name, value) ? yaml.resolve(value).toString() : value;
        });
    }
}
