package dev.penstock.internal.ingest.config;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One client property, written {@code kafka.[consumer.|producer.][topics.NAME.]key} or, as a table's setting,
 * {@code kafka_key}.
 *
 * @param rank the highest wins
 * @param value empty for one that is not set
 */
record ClientProperty(KafkaPropertyKey key, Optional<ClientRole> role, Optional<String> topic, int rank, String value) {
    static final String SETTING_PREFIX = "kafka_";

    private static final Pattern NESTED =
            Pattern.compile("(?s)kafka\\.(?:(consumer|producer)\\.)?(?:topics\\.(.+)\\.(?=[^.]+$))?(.*)");
    private static final int SETTING_RANK = 4;

    /** Empty if the name is that of another setting. */
    static Optional<ClientProperty> parse(String name, String text) {
        Matcher nested = NESTED.matcher(name);
        if (nested.matches()) {
            KafkaPropertyKey key = KafkaPropertyKey.named(nested.group(3).replace('.', '_'));
            Optional<ClientRole> role =
                    Optional.ofNullable(nested.group(1)).map(word -> ClientRole.valueOf(word.toUpperCase(Locale.ROOT)));
            Optional<String> topic = Optional.ofNullable(nested.group(2));
            int rank = (role.isPresent() ? 2 : 0) + (topic.isPresent() ? 1 : 0);
            return Optional.of(new ClientProperty(key, role, topic, rank, value(key, text)));
        }
        return Optional.of(name)
                .filter(setting -> setting.startsWith(SETTING_PREFIX))
                .flatMap(setting -> KafkaPropertyKey.find(setting.substring(SETTING_PREFIX.length())))
                .filter(KafkaPropertyKey::isSetting)
                .map(key ->
                        new ClientProperty(key, Optional.empty(), Optional.empty(), SETTING_RANK, value(key, text)));
    }

    private static String value(KafkaPropertyKey key, String text) {
        return text.isEmpty() ? text : key.parse(text);
    }

    /** The client properties among some settings, each after those that it overrides. */
    static Stream<ClientProperty> of(Map<String, String> values) {
        return new TreeMap<>(values)
                .entrySet().stream()
                        .flatMap(value -> parse(value.getKey(), value.getValue()).stream())
                        .sorted(Comparator.comparingInt(ClientProperty::rank));
    }

    boolean appliesTo(ClientRole client, List<String> topics) {
        return !value.isEmpty()
                && role.map(client::equals).orElse(true)
                && topic.map(topics::contains).orElse(true);
    }

    @Override
    public String toString() {
        return key.toString();
    }
}
