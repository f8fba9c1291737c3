package dev.penstock.internal.command.statement;

import static dev.penstock.internal.base.type.IntegerType.UINT64;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.command.alter.AlterCommands;
import dev.penstock.internal.ingest.deadletter.DeadLetterReplay;
import dev.penstock.internal.ingest.position.SeekAndSkip;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.definition.BuiltInTable;
import dev.penstock.internal.table.merge.Merger;
import dev.penstock.internal.table.query.QueryContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Skips bad messages, and replays or discards dead letters. Another client may have come first, so each says what it did. */
record BadMessageCommands(Merger merger, KafkaStreams streams, QueryContext context) {
    private static final List<Field> SKIP_FIELDS = List.of(
            new Field("topic", SimpleType.STRING),
            new Field("partition", IntegerType.INT32),
            new Field("offset", IntegerType.INT64),
            new Field("outcome", SimpleType.STRING));
    private static final List<Field> REPLAY_FIELDS =
            List.of(new Field("passed", UINT64), new Field("failed", UINT64), new Field("written_rows", UINT64));
    private static final List<Field> DISCARD_FIELDS = List.of(new Field("discarded", UINT64));

    static boolean covers(Statement statement) {
        return statement instanceof Statement.SkipKafka
                || statement instanceof Statement.ReplayDeadLetters
                || statement instanceof Statement.DiscardDeadLetters;
    }

    /** Returns the statement's result. */
    Plan run(Statement statement) {
        if (statement instanceof Statement.SkipKafka skip) {
            return skip(storage(skip.table()));
        }
        if (statement instanceof Statement.ReplayDeadLetters replay) {
            DeadLetterReplay.Outcome outcome =
                    streams.replay(storage(replay.table()), context).run(replay.where());
            return result(REPLAY_FIELDS, List.of(List.of(outcome.passed(), outcome.failed(), outcome.writtenRows())));
        }
        Table queue = BuiltInTable.DEAD_LETTERS.in(context.snapshot());
        long discarded =
                new AlterCommands(merger, context).mutate(queue, ((Statement.DiscardDeadLetters) statement).commands());
        return result(DISCARD_FIELDS, List.of(List.of(discarded)));
    }

    private Plan skip(Table table) {
        Duration timeout = Duration.ofSeconds(context.settings().get(QuerySettings.RECEIVE_TIMEOUT));
        List<SeekAndSkip.Skipped> skipped = new ArrayList<>();
        streams.movePositions(table, context, command -> skipped.addAll(command.skip(timeout)));
        return result(
                SKIP_FIELDS,
                skipped.stream()
                        .map(each -> List.<Object>of(
                                Bytes.of(each.partition().topic()),
                                (long) each.partition().number(),
                                each.offset(),
                                Bytes.of(each.outcome().name().toLowerCase(Locale.ROOT))))
                        .toList());
    }

    private Table storage(TableName name) {
        return context.catalog().storage(context.table(name));
    }

    private static Plan result(List<Field> fields, List<List<Object>> rows) {
        return Plan.scanning(fields, Block.ofRows(fields, rows));
    }
}
