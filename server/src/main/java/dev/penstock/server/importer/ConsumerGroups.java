package dev.penstock.server.importer;

import com.fasterxml.jackson.databind.JsonNode;
import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The consumer groups of the Kafka tables that the target has not started yet, as Kafka told them at one moment. */
record ConsumerGroups(Map<QualifiedName, JsonNode> byTable) {
    static ConsumerGroups read(PenstockTarget target, List<String> databases) throws IOException {
        Map<QualifiedName, JsonNode> groups = new LinkedHashMap<>();
        target.rows("SELECT * FROM system.kafka_takeovers WHERE " + ImportSqlEndpoint.inDatabases(databases))
                .forEach(row -> groups.put(QualifiedName.of(row, "table"), row));
        return new ConsumerGroups(groups);
    }

    /**
     * Why the rows that were copied between an earlier moment and this one may not be those before the group's offsets.
     * ClickHouse writes a block before it commits the offsets, so unmoved offsets prove nothing while it is a member.
     */
    Optional<String> objectionSince(ConsumerGroups earlier, QualifiedName table) {
        JsonNode before = earlier.group(table);
        JsonNode after = group(table);
        String subject =
                "The group " + SqlQuoting.string(after.path("consumer_group").asText()) + " of " + table;
        Optional<String> error = Stream.of(before, after)
                .map(group -> group.path("last_error").asText())
                .filter(text -> !text.isEmpty())
                .findFirst();
        if (error.isPresent()) {
            return Optional.of(subject + " could not be checked. " + error.get());
        }
        if (!before.path("offsets").equals(after.path("offsets"))) {
            return Optional.of(subject + " moved its offsets during the copy");
        }
        return earlier.hasMembers(table) || hasMembers(table)
                ? Optional.of(subject + " had members during the copy")
                : Optional.empty();
    }

    boolean hasMembers(QualifiedName table) {
        return !group(table).path("members").isEmpty();
    }

    /** Where the table would begin, as a sentence. */
    String start(QualifiedName table) {
        JsonNode offsets = group(table).path("offsets");
        return offsets.isEmpty()
                ? "Its group has no offsets, so kafka_auto_offset_reset applies"
                : "It goes on from "
                        + offsets.properties().stream()
                                .map(offset -> offset.getKey() + " at "
                                        + offset.getValue().asText())
                                .collect(Collectors.joining(", "));
    }

    private JsonNode group(QualifiedName table) {
        JsonNode group = byTable.get(table);
        if (group == null) {
            throw new PenstockException(
                    ErrorCode.ABORTED,
                    "The Kafka table %s has been started in Penstock, so an import could lose or repeat its rows. To begin again, drop its database, and reset its group to the offsets at which ClickHouse stopped"
                            .formatted(table));
        }
        return group;
    }

    void requireUnstarted(QualifiedName table) {
        group(table);
    }
}
