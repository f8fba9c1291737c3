package dev.penstock.internal.command.backup;

import static dev.penstock.spi.ErrorCode.CANNOT_RESTORE_TABLE;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.define.BackedUpPosition;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Refuses a restore onto nodes whose macros differ so from the original's that rows or positions would end up with other
 * tables than they belong to. Two shards would then show the same rows, or read the same messages.
 */
record RestoreMacroCheck(Snapshot snapshot, KafkaConfig config) {
    /** Tables of one name on several nodes have the same rows or positions exactly if this is equal. */
    private record Share(String name, String path, String group) {}

    void require(List<RestoredTable> tables) {
        Map<Share, Share> became = new HashMap<>();
        Map<Share, Share> was = new HashMap<>();
        for (RestoredTable restored : tables) {
            Optional<KafkaTable> kafka = KafkaStorage.among(Stream.of(restored.table()))
                    .findAny()
                    .map(table ->
                            KafkaTable.of(table, snapshot.as(restored.host().id()), config));
            Table original = restored.original();
            String name = Table.isInner(original.name()) ? "" : original.name().table();
            Share before = new Share(
                    name,
                    original.placement().path(),
                    Objects.requireNonNullElse(restored.contents().group(), ""));
            Share after = new Share(
                    name,
                    restored.table().placement().path(),
                    kafka.map(KafkaTable::group).orElse(""));
            if (!became.computeIfAbsent(before, unused -> after).equals(after)
                    || !was.computeIfAbsent(after, unused -> before).equals(before)) {
                throw refusal(restored, "share its path or its consumer group with other nodes than it did");
            }
            if (kafka.isPresent()
                    && !restored.contents().positions().stream()
                            .map(BackedUpPosition::topic)
                            .allMatch(kafka.get()::reads)) {
                throw refusal(restored, "read other topics than its positions are for");
            }
        }
    }

    private static PenstockException refusal(RestoredTable restored, String consequence) {
        return new PenstockException(
                CANNOT_RESTORE_TABLE,
                "%s cannot be restored on %s, where it would %s. Give the nodes the names and the macros that those of the backup had"
                        .formatted(restored.table().name(), restored.host().name(), consequence));
    }
}
