package dev.penstock.server.importer;

import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** What would behave otherwise in Penstock than it does in ClickHouse, as far as definitions and settings show it. */
final class BehaviourDifferences {
    private record Rule(Predicate<SourceTable> applies, String text) {
        static Rule ofEngine(String pattern, String text) {
            return new Rule(table -> table.storageEngine().matches(pattern), text);
        }

        static Rule ofClause(String engine, String pattern, String text) {
            Predicate<String> isIn = Pattern.compile(pattern).asPredicate();
            return new Rule(table -> table.engine().equals(engine) && isIn.test(table.statement()), text);
        }
    }

    private static final List<Rule> RULES = List.of(
            Rule.ofEngine(
                    "Kafka",
                    "A value that does not fit its column is a bad message, where ClickHouse may wrap or clamp it"),
            Rule.ofClause(
                    "Kafka",
                    "kafka_keeper_path",
                    "It starts from its group's offsets in Kafka, not from those in ClickHouse Keeper"),
            Rule.ofClause(
                    "Kafka",
                    "(kafka|format)_schema = |Protobuf",
                    "Its schema file is not copied. Put it in format_schemas"),
            Rule.ofClause("Dictionary", "SOURCE\\(FILE\\(", "Its file is not copied. Put it in user_files"),
            Rule.ofEngine("(Replicated|Shared).*", "It is created on one node, unless you first create it ON CLUSTER"),
            Rule.ofEngine(
                    "Distributed",
                    "It reads the shards of Penstock's cluster, and the rows of ClickHouse's other shards are not copied"),
            Rule.ofEngine("Buffer", "It writes through at once"),
            Rule.ofEngine("Memory", "Its rows lie on disk, and survive a restart"),
            new Rule(SourceTable::needsFillingByHand, "Its rows are not copied. Fill it with an INSERT"));

    private BehaviourDifferences() {}

    static void list(ClickHouseSource source, SourceCatalog catalog, ImportReport report) throws IOException {
        List<String> settings =
                source.values("SELECT name FROM system.settings WHERE changed AND name != 'readonly' ORDER BY name");
        if (!settings.isEmpty()) {
            report.differs(
                    "settings", "The user's profile is not copied, and it changes " + String.join(", ", settings));
        }
        for (SourceTable table : catalog.tables()) {
            RULES.stream()
                    .filter(rule -> rule.applies().test(table))
                    .forEach(rule -> report.differs(table, rule.text()));
        }
    }

    /** Keys and views compute days in the server's zone, so with another zone the same rows would give other results. */
    static Optional<String> ofTimeZones(ClickHouseSource source, PenstockTarget target) throws IOException {
        String theirs = source.timeZone();
        String ours = target.timeZone();
        return ZoneId.of(theirs).getRules().equals(ZoneId.of(ours).getRules())
                ? Optional.empty()
                : Optional.of(
                        "ClickHouse is in the time zone %s, and Penstock in %s. Start Penstock with --timezone %1$s"
                                .formatted(theirs, ours));
    }
}
