package dev.penstock.server.node;

import static dev.penstock.internal.error.ErrorCode.INVALID_CONFIG_PARAMETER;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.error.Suggestions;
import dev.penstock.internal.table.KafkaConfig;
import dev.penstock.internal.type.Quoting;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads the YAML file. It goes token by token, so that errors have a line and {@code shard: 01} keeps its zero. */
public final class ConfigFile {
    private static final List<String> KEYS = Stream.concat(
                    Stream.of("http_port", "data_dir", "query_memory_mb", "macros", "kafka", "named_collections"),
                    ClusterConfig.KEYS.stream())
            .toList();
    private static final List<String> KAFKA_MAPPINGS = List.of("kafka", "consumer", "producer", "topics");
    private static final YAMLFactory YAML = YAMLFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(YAMLParser.Feature.EMPTY_STRING_AS_NULL)
            .build();

    private final Path file;
    private final YAMLParser parser;

    private ConfigFile(Path file, YAMLParser parser) {
        this.file = file;
        this.parser = parser;
    }

    /** The defaults, with what the file says over them. */
    public static ServerConfig read(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new PenstockException(INVALID_CONFIG_PARAMETER, file + " is a directory, not a YAML file");
        }
        try (InputStream text = Files.newInputStream(file);
                YAMLParser parser = YAML.createParser(text)) {
            return new ConfigFile(file, parser).document();
        } catch (JsonProcessingException e) {
            // The indented lines quote the file, and the others say what is wrong with it.
            String problem = e.getOriginalMessage()
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith(" "))
                    .collect(joining(", "));
            throw invalid(file, e.getLocation() == null ? 1 : e.getLocation().getLineNr(), problem);
        }
    }

    private ServerConfig document() throws IOException {
        ServerConfig config = ServerConfig.defaults();
        if (!startsMapping("the file")) {
            return config;
        }
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String key = parser.currentName();
            config = switch (key) {
                case "http_port" -> config.withHttpPort(number(key, 0, 65_535));
                case "data_dir" -> config.withDataDirectory(file.resolveSibling(scalar(key)));
                case "query_memory_mb" -> config.withQueryMemoryBytes((long) number(key, 64, 100_000_000) << 20);
                case "macros" -> config.withMacros(macros());
                case "kafka" ->
                    config.withKafka(new KafkaConfig(
                            kafkaValues("kafka."), config.kafka().collections()));
                case "named_collections" ->
                    config.withKafka(new KafkaConfig(config.kafka().section(), collections()));
                default -> config.withCluster(clusterValue(key, config.cluster()));
            };
        }
        if (parser.nextToken() != null) {
            throw invalid("a second document starts here. Keep one");
        }
        return config;
    }

    private ClusterConfig clusterValue(String key, ClusterConfig cluster) throws IOException {
        if (!KEYS.contains(key)) {
            throw unknown(key);
        }
        String value = scalar(key);
        try {
            return cluster.with(key, value);
        } catch (PenstockException e) {
            throw invalid(e.getMessage());
        }
    }

    private Map<String, String> macros() throws IOException {
        Map<String, String> macros = new HashMap<>();
        if (startsMapping("macros")) {
            while (parser.nextToken() == JsonToken.FIELD_NAME) {
                String name = parser.currentName();
                macros.put(name, scalar("macro " + name));
            }
        }
        return macros;
    }

    private Map<String, Map<String, String>> collections() throws IOException {
        Map<String, Map<String, String>> collections = new HashMap<>();
        if (startsMapping("named_collections")) {
            while (parser.nextToken() == JsonToken.FIELD_NAME) {
                collections.put(parser.currentName(), kafkaValues(""));
            }
        }
        return collections;
    }

    /** The values of a mapping and of those inside it, by their paths with dots. */
    private Map<String, String> kafkaValues(String prefix) throws IOException {
        Map<String, String> values = new HashMap<>();
        if (startsMapping(parser.currentName())) {
            while (parser.nextToken() == JsonToken.FIELD_NAME) {
                String key = parser.currentName();
                if (KAFKA_MAPPINGS.contains(key) || prefix.endsWith("topics.")) {
                    values.putAll(kafkaValues(prefix + key + "."));
                } else {
                    String name = prefix + (prefix.isEmpty() ? key : key.replace('.', '_'));
                    values.put(name, kafkaValue(name));
                }
            }
        }
        return values;
    }

    private String kafkaValue(String name) throws IOException {
        String value = scalar(name);
        try {
            KafkaConfig.check(name, value);
        } catch (PenstockException e) {
            throw invalid(e.getMessage());
        }
        return name.endsWith("_location") && !value.isEmpty()
                ? file.resolveSibling(value).toString()
                : value;
    }

    /** False where the mapping is left empty. */
    private boolean startsMapping(String what) throws IOException {
        JsonToken token = parser.nextToken();
        if (token != null && token != JsonToken.VALUE_NULL && token != JsonToken.START_OBJECT) {
            throw invalid(what + " must hold lines of the form name: value");
        }
        return token == JsonToken.START_OBJECT;
    }

    private String scalar(String what) throws IOException {
        JsonToken token = parser.nextToken();
        if (token == null || token == JsonToken.VALUE_NULL || !token.isScalarValue() || parser.isCurrentAlias()) {
            throw invalid(what + " needs one plain value");
        }
        return parser.getText();
    }

    private int number(String key, int minimum, int maximum) throws IOException {
        String text = scalar(key);
        int value = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : -1;
        if (value < minimum || value > maximum) {
            throw invalid("%s cannot be %s: expected a whole number from %d to %d"
                    .formatted(key, Quoting.string(text), minimum, maximum));
        }
        return value;
    }

    private PenstockException unknown(String key) {
        String hint = Suggestions.hint(key, KEYS);
        return invalid("unknown key " + key + (hint.isEmpty() ? ". The keys are " + String.join(", ", KEYS) : hint));
    }

    private PenstockException invalid(String problem) {
        return invalid(file, parser.currentTokenLocation().getLineNr(), problem);
    }

    private static PenstockException invalid(Path file, int line, String problem) {
        return new PenstockException(INVALID_CONFIG_PARAMETER, "%s, line %d: %s".formatted(file, line, problem));
    }
}
